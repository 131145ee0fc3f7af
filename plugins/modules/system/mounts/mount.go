// Package mounts holds the module mount, which mounts file systems and records them in fstab.
package mounts

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/filewrite"
	"github.com/playwarden/playwarden/plugins/modules/shared/mounttable"
	"github.com/playwarden/playwarden/plugins/modules/shared/textfile"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("ansible.posix.mount", mount) }

type mountArgs struct {
	Path   string `json:"path"`
	Src    string `json:"src"`
	Fstype string `json:"fstype"`
	Opts   string `json:"opts"`
	Dump   string `json:"dump"`
	Passno string `json:"passno"`
	State  string `json:"state"`
	Fstab  string `json:"fstab"`
	Boot   bool   `json:"boot"`
	Backup bool   `json:"backup"`
}

const (
	usualFstab = "/etc/fstab"
	defaults   = "defaults"
)

// A task is one run of the module.
type task struct {
	*point
	entry mounttable.Entry
	fstab *textfile.File
	r     *module.Result
}

var states = map[string]func(*task) error{
	"present": (*task).record, "absent_from_fstab": (*task).forget, "mounted": (*task).mounted, "absent": (*task).absent,
	"unmounted": (*task).unmounted, "remounted": (*task).remounted, "ephemeral": (*task).ephemeral,
}

func mount(c *module.Call, a mountArgs) (r *module.Result, err error) {
	t, b := &task{r: module.NewResult()}, c.Batch()
	fstab := cmp.Or(a.Fstab, usualFstab)
	t.point = lookAt(c, b, a.Path, fstab)
	if a.State == "ephemeral" || a.State == "unmounted" || a.State == "remounted" {
		err = b.Send()
	} else {
		t.fstab, err = textfile.OpenBytes(c, b, textfile.Args{Path: fstab, Args: filewrite.Args{Backup: a.Backup}})
	}
	if err != nil {
		return nil, err
	}
	t.describe(a, fstab)
	return t.r, states[a.State](t)
}

// describe works out the entry that the task means, and reports it.
func (t *task) describe(a mountArgs, fstab string) {
	options, boot := cmp.Or(a.Opts, defaults), "yes"
	if !a.Boot && a.State != "ephemeral" && !slices.Contains(strings.Split(options, ","), "noauto") {
		options, boot = options+",noauto", "no"
	}
	t.entry = mounttable.Entry{
		Source: a.Src, Point: a.Path, Type: a.Fstype, Options: options, Dump: cmp.Or(a.Dump, "0"), Passno: cmp.Or(a.Passno, "0"),
	}
	t.r.Set("name", a.Path).Set("opts", options).Set("dump", t.entry.Dump).Set("passno", t.entry.Passno).
		Set("fstab", fstab).Set("boot", boot).Set("backup_file", "")
	if a.Src != "" {
		t.r.Set("src", a.Src)
	}
	if a.Fstype != "" {
		t.r.Set("fstype", a.Fstype)
	}
}

func (t *task) record() error {
	if t.entry.Source == "" || t.entry.Point == "" || t.entry.Type == "" {
		return errors.New("a line of fstab needs a src, a path and an fstype that are not empty")
	}
	return t.save(withEntry(t.fstab.Text, t.entry))
}

func (t *task) forget() error { return t.save(withoutEntry(t.fstab.Text, t.entry)) }

func (t *task) save(text string) error {
	if text == t.fstab.Text {
		return nil
	}
	saved, err := t.fstab.Save(text)
	if err != nil {
		return err
	}
	t.r.Set("backup_file", saved.Backup).Changed = true
	return nil
}

// mounted takes back its line and its folders if the mount fails, so that the next boot does not stop at them.
func (t *task) mounted() error {
	if err := t.record(); err != nil {
		return err
	}
	edited := t.r.Changed
	if t.r.Changed = edited || !t.isMounted(); !t.r.Changed || t.call.Check {
		return nil
	}
	var err error
	if t.isMounted() {
		err = t.refresh()
	} else {
		err = t.mountAnew(t.byFstab())
	}
	if err != nil && edited {
		err = errors.Join(err, t.restoreFstab())
	}
	t.r.Changed = err == nil
	return err
}

func (t *task) restoreFstab() error {
	found := t.fstab.Found()
	if !t.fstab.Exists() {
		return t.call.Remove(found.Path)
	}
	return t.call.WriteFile(cmp.Or(found.Real, found.Path), []byte(t.fstab.Text), abi.Attrs{})
}

// absent unmounts before it edits, so that a busy file system keeps its line and the task can be run again.
func (t *task) absent() error {
	if withoutEntry(t.fstab.Text, t.entry) == t.fstab.Text {
		return nil
	}
	if err := t.unmounted(); err != nil {
		return err
	}
	if err := t.forget(); err != nil || t.call.Check || !t.isFolder() {
		return err
	}
	if err := t.call.Remove(t.path); err != nil {
		return fmt.Errorf("the mount point cannot be removed: %w", err)
	}
	return nil
}

func (t *task) unmounted() error {
	if !t.isMounted() {
		return nil
	}
	err := t.unmount()
	t.r.Changed = err == nil
	return err
}

func (t *task) remounted() (err error) {
	if t.entry.Options == defaults {
		err = t.refresh()
	} else {
		err = t.run("remounted", t.byFstab("-o", "remount,"+t.entry.Options))
	}
	t.r.Changed = err == nil
	return err
}

func (t *task) ephemeral() (err error) {
	argv := func(options string) []string {
		return []string{"mount", "-t", t.entry.Type, "-o", options, "--", t.entry.Source, t.path}
	}
	if !t.isMounted() {
		err = t.mountAnew(argv(t.entry.Options))
	} else if err = t.requireSource(t.entry.Source); err == nil {
		err = t.run("remounted", argv("remount,"+t.entry.Options))
	}
	t.r.Changed = err == nil
	return err
}
