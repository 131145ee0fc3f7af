package main

import (
	"path"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/module"
)

// walkLimit is how many entries a module holds at once, unless they are all in one folder.
const walkLimit = 30_000

// walk passes what is under a folder to visit: all at once if it fits in a reply, and otherwise in parts. A folder's
// own entries are split only if op has a Page, and come before those of the folders in it.
func walk(c *module.Call, op abi.Walk, visit func([]abi.File) error) error {
	return walkPart(c, op, map[string]bool{}, visit)
}

// walkPart's entered holds the targets of the links that led here, so that a loop ends even without a depth.
func walkPart(c *module.Call, op abi.Walk, entered map[string]bool, visit func([]abi.File) error) error {
	if op.Limit = walkLimit; op.Depth == 1 {
		op.Limit = 0
	}
	whole := op
	whole.Page = 0
	reply, err := c.Do(abi.Op{Walk: &whole})
	if err == nil {
		return visit(reply.Files)
	}
	if !module.Is(err, abi.CodeTooLarge) || op.Depth == 1 {
		return err
	}
	level := op
	level.Depth, level.Limit = 1, 0
	for first := ""; ; {
		if reply, err = c.Do(abi.Op{Walk: &level}); err != nil {
			return err
		}
		// An engine that ignores pages starts again.
		if len(reply.Files) == 0 || reply.Files[0].Path == first {
			return nil
		}
		if err := visitLevel(c, op, reply.Files, entered, visit); err != nil || len(reply.Files) != level.Page {
			return err
		}
		first, level.After = reply.Files[0].Path, path.Base(reply.Files[len(reply.Files)-1].Path)
	}
}

// visitLevel visits entries of the folder that op names, and then walks those that are folders.
func visitLevel(c *module.Call, op abi.Walk, entries []abi.File, entered map[string]bool, visit func([]abi.File) error) error {
	if err := visit(entries); err != nil {
		return err
	}
	op.Depth = max(op.Depth-1, 0)
	for _, entry := range entries {
		if enter, err := leadsToFolder(c, &entry, op.Follow && (op.Depth > 0 || !entered[entry.Real])); err != nil {
			return err
		} else if !enter {
			continue
		}
		op.Path, entered[entry.Real] = entry.Path, true
		if err := walkPart(c, op, entered, visit); err != nil {
			return err
		}
		delete(entered, entry.Real)
	}
	return nil
}

func leadsToFolder(c *module.Call, entry *abi.File, follow bool) (bool, error) {
	if entry.Type != abi.Symlink || !follow {
		return entry.Type == abi.Directory, nil
	}
	target, err := c.Stat(entry.Path)
	return err == nil && target.Type == abi.Directory, err
}

// below returns the path of an entry relative to the folder that was walked.
func below(root, path string) string { return strings.TrimLeft(path[len(root):], "/") }
