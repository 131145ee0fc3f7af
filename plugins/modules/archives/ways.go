package main

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/module"
)

// ways says where the folders under dest really are, and what the kernel passes to get there.
type ways struct {
	call *module.Call
	// real has the absolute path, without links, of each folder by its name under dest. dest itself is ".".
	real map[string]string
	// passed has each folder and link on the way to one of them.
	passed map[string]bool
}

// traceWays takes what stat says of each folder under dest. The folders above each must be among them.
func traceWays(c *module.Call, dest string, folders map[string]*abi.Reply) (w *ways, err error) {
	w = &ways{call: c, real: map[string]string{}, passed: map[string]bool{}}
	if !path.IsAbs(dest) {
		reply, err := c.Do(abi.Op{System: &abi.System{}})
		if err != nil {
			return nil, err
		}
		dest = reply.System.Dir + "/" + dest
	}
	if w.real["."], err = w.follow("/", dest); err != nil {
		return nil, err
	}
	for _, folder := range slices.Sorted(maps.Keys(folders)) { // A folder sorts before what it holds.
		at := path.Join(w.real[path.Dir(folder)], path.Base(folder))
		w.passed[at] = true
		if isLink(folders[folder]) {
			if at, err = w.follow(path.Dir(at), folders[folder].File.Target); err != nil {
				return nil, err
			}
		}
		w.real[folder] = at
	}
	return w, nil
}

// follow returns where a link's text leads from a folder that has no links in its path.
func (w *ways) follow(at, target string) (string, error) {
	const maxLinks = 40
	var pending []string
	for range maxLinks {
		if path.IsAbs(target) {
			at = "/"
		}
		pending, target = append(strings.Split(target, "/"), pending...), ""
		for target == "" && len(pending) > 0 {
			at, pending = path.Join(at, pending[0]), pending[1:]
			w.passed[at] = true
			reply, err := w.call.Do(abi.Op{Stat: &abi.Stat{Path: at}})
			if err != nil {
				return "", err
			}
			target = reply.File.Target
		}
		if target == "" {
			return at, nil
		}
		at = path.Dir(at)
	}
	return "", fmt.Errorf("the links in %s lead in a circle", at)
}
