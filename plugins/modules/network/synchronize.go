package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/python/shellwords"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("ansible.posix.synchronize", synchronize) }

// changeMark begins each line in which rsync reports a change.
const changeMark = "<<CHANGED>>"

type syncArgs struct {
	Src          string   `json:"src"`
	Dest         string   `json:"dest"`
	Mode         string   `json:"mode"`
	Archive      bool     `json:"archive"`
	Checksum     bool     `json:"checksum"`
	Compress     bool     `json:"compress"`
	CopyLinks    bool     `json:"copy_links"`
	DelayUpdates bool     `json:"delay_updates"`
	Delete       bool     `json:"delete"`
	Dirs         bool     `json:"dirs"`
	ExistingOnly bool     `json:"existing_only"`
	Partial      bool     `json:"partial"`
	Recursive    *bool    `json:"recursive"`
	Links        *bool    `json:"links"`
	Perms        *bool    `json:"perms"`
	Times        *bool    `json:"times"`
	Owner        *bool    `json:"owner"`
	Group        *bool    `json:"group"`
	LinkDest     []string `json:"link_dest"`
	RsyncPath    string   `json:"rsync_path"`
	RsyncTimeout int      `json:"rsync_timeout"`
}

func synchronize(c *module.Call, a syncArgs) (*module.Result, error) {
	op := &abi.Rsync{Option: "src", Path: a.Dest, Flags: a.flags(), UserFlags: "rsync_opts", Program: a.RsyncPath}
	if a.Mode == "pull" {
		op.Option, op.Path, op.Pull = "dest", a.Src, true
	}
	if err := a.validate(); err != nil {
		return nil, err
	}
	if program := ""; c.Fact("rsync_path", &program) && program != "" && program != "rsync" {
		return nil, module.Fail("the variable ansible_rsync_path is not supported: put that rsync first on the controller's PATH")
	}
	reply, err := c.Do(abi.Op{Rsync: op})
	if err != nil {
		return nil, err
	}
	exit := reply.Exit
	result := module.NewResult().Set("cmd", shellwords.Join(reply.Paths)).Set("rc", exit.Code)
	if exit.Code != 0 {
		return result, errors.New(cmp.Or(string(exit.Stderr), "rsync failed"))
	}
	report := strings.ReplaceAll(string(exit.Stdout), changeMark, "")
	result.Changed = len(report) < len(exit.Stdout)
	if c.Diff && result.Changed {
		result.Diffs = []module.Diff{{Prepared: report}}
	}
	lines := slices.DeleteFunc(strings.Split(report, "\n"), func(line string) bool { return line == "" })
	return result.Msg(report).Set("stdout_lines", lines), nil
}

func (a syncArgs) validate() error {
	for _, path := range []string{a.Src, a.Dest} {
		if first, _, _ := strings.Cut(path, "/"); strings.Contains(first, ":") {
			return fmt.Errorf("%s names another host, which is not supported: synchronize copies between the controller, "+
				"or the task's delegate, and the task's host; run rsync with the command module", path)
		}
	}
	if len(a.LinkDest) > 0 && a.Mode == "pull" {
		return errors.New("link_dest is not supported with mode=pull; put --link-dest=PATH in rsync_opts")
	}
	for _, path := range a.LinkDest {
		if strings.HasPrefix(strings.TrimRight(path, "/")+"/", strings.TrimRight(a.Dest, "/")+"/") {
			return fmt.Errorf("link_dest %s lies inside dest, so each run would link to itself", path)
		}
	}
	return nil
}

func (a syncArgs) flags() (flags []string) {
	for _, flag := range []struct {
		set  bool
		text string
	}{
		{a.DelayUpdates, "--delay-updates"}, {true, "-F"}, {a.Compress, "--compress"},
		{a.RsyncTimeout > 0, "--timeout=" + strconv.Itoa(a.RsyncTimeout)}, {a.Delete, "--delete-after"},
		{a.ExistingOnly, "--existing"}, {a.Checksum, "--checksum"}, {a.CopyLinks, "--copy-links"}, {a.Archive, "--archive"},
		{a.Dirs, "--dirs"}, {a.Partial, "--partial"}, {len(a.LinkDest) > 0, "--hard-links"},
	} {
		if flag.set {
			flags = append(flags, flag.text)
		}
	}
	// These are the parts of --archive, so each is named only where it differs from that.
	for _, part := range []struct {
		wanted *bool
		name   string
	}{
		{a.Recursive, "recursive"}, {a.Links, "links"}, {a.Perms, "perms"}, {a.Times, "times"}, {a.Owner, "owner"}, {a.Group, "group"},
	} {
		switch {
		case part.wanted == nil || *part.wanted == a.Archive:
		case a.Archive:
			flags = append(flags, "--no-"+part.name)
		default:
			flags = append(flags, "--"+part.name)
		}
	}
	for _, path := range a.LinkDest {
		flags = append(flags, "--link-dest="+path)
	}
	return append(flags, "--out-format="+changeMark+"%i %n%L")
}
