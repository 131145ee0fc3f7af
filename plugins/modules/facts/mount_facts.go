package main

import (
	"errors"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/python/pyre"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("ansible.builtin.mount_facts", mountFacts) }

type mountFactsArgs struct {
	Devices   []string `json:"devices"`
	Fstypes   []string `json:"fstypes"`
	Sources   []string `json:"sources"`
	Binary    any      `json:"mount_binary"`
	Timeout   *float64 `json:"timeout"`
	OnTimeout string   `json:"on_timeout"`
	Aggregate *bool    `json:"include_aggregate_mounts"`
}

// A mountSurvey is one run of mount_facts.
type mountSurvey struct {
	mountFactsArgs
	call   *module.Call
	r      *module.Result
	binary string
}

func mountFacts(c *module.Call, a mountFactsArgs) (*module.Result, error) {
	s := &mountSurvey{mountFactsArgs: a, call: c, r: module.NewResult()}
	var isText bool
	switch s.binary, isText = a.Binary.(string); {
	case a.Timeout != nil && *a.Timeout <= 0:
		return nil, errors.New("timeout must be above zero, or null")
	case a.Binary != nil && !isText:
		return nil, errors.New("mount_binary must be the name of a program, or null")
	case slices.Contains(a.Sources, ""):
		return nil, errors.New("sources has an empty entry")
	}
	b := c.Batch()
	links := b.Try(abi.Op{Walk: &abi.Walk{Path: "/dev/disk/by-uuid", Depth: 1}})
	mounts, err := s.list(b)
	if err != nil {
		return nil, err
	}
	mounts = slices.DeleteFunc(mounts, func(m listedMount) bool { return !fits(m.Source, a.Devices) || !fits(m.Type, a.Fstypes) })
	described, err := s.describe(mounts, links.Files)
	if err != nil {
		return nil, err
	}
	s.report(mounts, described)
	return s.r, nil
}

func fits(text string, patterns []string) bool {
	return len(patterns) == 0 || slices.ContainsFunc(patterns, func(pattern string) bool { return pyre.Fnmatch(text, pattern) })
}

func (s *mountSurvey) timeoutMS() int64 {
	if s.Timeout == nil {
		return 0
	}
	return int64(math.Ceil(*s.Timeout * 1000))
}

// late does what on_timeout says, if a reply did not come in time.
func (s *mountSurvey) late(reply *abi.Reply, what string) error {
	if !module.Is(reply.Error, abi.CodeTimeout) || s.OnTimeout == "ignore" {
		return nil
	}
	err := fmt.Errorf("%s did not answer within the timeout", what)
	if s.OnTimeout == "warn" {
		s.r.Warn("%v", err)
		return nil
	}
	return err
}

func (s *mountSurvey) describe(mounts []listedMount, links []abi.File) (described []*module.Object, err error) {
	b, spaces, devices := s.call.Batch(), map[string]*abi.Reply{}, map[string]*abi.Reply{}
	for _, m := range mounts {
		if spaces[m.Point] == nil {
			spaces[m.Point] = b.Try(abi.Op{Space: &abi.Space{Path: m.Point, TimeoutMS: s.timeoutMS()}})
		}
		if devices[m.Source] == nil && strings.HasPrefix(m.Source, "/dev/") {
			devices[m.Source] = b.Try(abi.Op{Stat: &abi.Stat{Path: m.Source}})
		}
	}
	uuids, err := s.uuids(b, links, devices)
	if err != nil {
		return nil, err
	}
	for _, m := range mounts {
		if err := s.late(spaces[m.Point], m.Point); err != nil {
			return nil, err
		}
		facts := object("device", m.Source, "fstype", m.Type, "mount", m.Point, "options", m.Options)
		if m.Dump != "" {
			facts.Set("dump", number(m.Dump))
		}
		if m.Passno != "" {
			facts.Set("passno", number(m.Passno))
		}
		setSpace(facts, spaces[m.Point].Space)
		uuid, named := strings.CutPrefix(m.Source, "UUID=")
		if !named {
			uuid = uuids[m.Source]
		}
		described = append(described, facts.Set("uuid", orNull(uuid)).Set("ansible_context", object("source", m.origin, "source_data", m.line)))
	}
	return described, nil
}

// uuids sends the batch, and returns each device's UUID. Where udev has made no links, it asks lsblk.
func (s *mountSurvey) uuids(b *module.Batch, links []abi.File, devices map[string]*abi.Reply) (map[string]string, error) {
	listing := new(abi.Reply)
	if len(links) == 0 && len(devices) > 0 {
		argv := []string{"lsblk", "--list", "--noheadings", "--paths", "--output", "NAME,UUID"}
		listing = b.Try(abi.Op{Exec: &abi.Exec{Argv: argv, TimeoutMS: s.timeoutMS()}})
	}
	if err := b.Send(); err != nil {
		return nil, err
	}
	uuids := map[string]string{}
	if listing.Exit != nil {
		for words := range rows(string(listing.Exit.Stdout), 2) {
			uuids[words[0]] = words[1]
		}
	}
	for _, link := range links {
		uuids[path.Join(path.Dir(link.Path), link.Target)] = path.Base(link.Path)
	}
	for name, device := range devices {
		if device.File != nil && uuids[device.File.Real] != "" {
			uuids[name] = uuids[device.File.Real]
		}
	}
	return uuids, s.late(listing, "lsblk")
}

func (s *mountSurvey) report(mounts []listedMount, described []*module.Object) {
	points, seen := object(), map[[2]string]int{}
	var repeated []string
	for i, m := range mounts {
		if _, taken := points.Get(m.Point); !taken {
			points.Set(m.Point, described[i])
		}
		key := [2]string{m.origin, m.Point}
		if seen[key]++; seen[key] == 2 {
			repeated = append(repeated, m.Point+" in "+m.origin)
		}
	}
	if s.Aggregate == nil && len(repeated) > 0 {
		s.r.Warn("mount_points has only the first mount for %s; set include_aggregate_mounts to get all, or to end this warning",
			strings.Join(repeated, ", "))
	}
	if s.Aggregate == nil || !*s.Aggregate {
		described = nil
	}
	s.r.Facts.Set("mount_points", points).Set("aggregate_mounts", described)
}
