package main

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/rawtext"
	"github.com/playwarden/playwarden/plugins/modules/shared/attrs"
	"github.com/playwarden/playwarden/plugins/modules/shared/filewrite"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("ansible.builtin.unarchive", unarchive) }

type args struct {
	attrs.Args
	Src           string   `json:"src"`
	Dest          string   `json:"dest"`
	RemoteSrc     bool     `json:"remote_src"`
	Copy          *bool    `json:"copy"`
	Creates       string   `json:"creates"`
	Decrypt       bool     `json:"decrypt"`
	Include       []string `json:"include"`
	Exclude       []string `json:"exclude"`
	ExtraOpts     []string `json:"extra_opts"`
	KeepNewer     bool     `json:"keep_newer"`
	ListFiles     bool     `json:"list_files"`
	ValidateCerts bool     `json:"validate_certs"`
}

// format is one kind of archive, and the target's program for it.
type format interface {
	// name is the result's handler.
	name() string
	// list returns the members that the task selects, under the names that they get in dest.
	list() ([]member, error)
	// differences describes how dest differs from those members, a line each.
	differences([]member) ([]string, error)
	// extract unpacks them.
	extract([]member) error
}

// task is one run of unarchive.
type task struct {
	args
	call    *module.Call
	result  *module.Result
	setter  *attrs.Setter
	dest    *abi.File
	archive *archive
	// The paths of the target's programs, which are empty if it lacks them.
	tar, unzip string
	// planned says that a plan is being made or applied.
	planned bool
}

func unarchive(c *module.Call, a args) (r *module.Result, err error) {
	t := &task{args: a, call: c, result: module.NewResult(), archive: &archive{call: c}}
	if done, err := t.look(); done || err != nil {
		return t.result, err
	}
	defer func() { err = errors.Join(err, t.archive.discard()) }()
	if err := t.open(); errors.Is(err, errNeedsWriting) {
		return t.result.Skip("check mode cannot tell what an archive holds without downloading it"), nil
	} else if err != nil {
		return nil, err
	}
	kind, err := t.format()
	if err != nil {
		return nil, err
	}
	if _, isTar := kind.(*tarFormat); isTar && c.Check {
		return t.result.Skip("unarchive does not support check mode for tar files"), nil
	}
	return t.result, t.unpack(kind)
}

// look checks the destination. It reports whether creates says that the work is done.
func (t *task) look() (done bool, err error) {
	b := t.call.Batch()
	t.setter = t.Setter(t.call, b)
	dest := b.Add(abi.Op{Stat: &abi.Stat{Path: t.Dest, Follow: true}})
	programs := b.Add(abi.Op{Which: &abi.Which{Names: []string{"gtar", "tar", "unzip"}}})
	created := new(abi.Reply)
	if t.Creates != "" {
		created = b.Try(abi.Op{Stat: &abi.Stat{Path: t.Creates, Follow: true}})
	}
	if err := b.Send(); err != nil {
		return false, err
	}
	if created.File != nil && created.File.Type != abi.Absent {
		t.result.Skip("skipped, since " + t.Creates + " exists")
		return true, nil
	}
	if t.dest = dest.File; t.dest.Type != abi.Directory {
		return false, module.Fail("dest '%s' must be an existing dir", t.Dest).With(abi.KeyFinal, true)
	}
	if !strings.HasPrefix(t.Dest, "/") {
		t.result.Warn("dest is not an absolute path, so %s starts at the target's working folder", t.Dest)
	}
	if t.tar, t.unzip = programs.Paths[0], programs.Paths[2]; t.tar == "" {
		t.tar = programs.Paths[1]
	}
	if !t.call.Check { // A mistake in the attributes must not leave files that lack them.
		_, err = t.setter.Initial(t.dest)
	}
	return false, err
}

func (t *task) open() error {
	switch remote := t.RemoteSrc || t.Copy != nil && !*t.Copy; {
	case !remote:
		return t.archive.fromController(t.Decrypt)
	case strings.Contains(t.Src, "://"):
		return t.archive.download(t.Src, t.ValidateCerts)
	}
	return t.archive.fromTarget(t.Src)
}

// format goes by the content, since a name may say anything.
func (t *task) format() (format, error) {
	if t.archive.Size == 0 {
		return nil, fmt.Errorf("%s is empty, so it is not an archive", t.Src)
	}
	head := make([]byte, min(t.archive.Size, 512))
	if _, err := t.archive.ReadAt(head, 0); err != nil {
		return nil, err
	}
	if !isTar(head) {
		zipped, err := openZip(t)
		switch {
		case err == nil && t.unzip == "":
			return nil, missingProgram("unzip")
		case err == nil:
			return zipped, nil
		case bytes.HasPrefix(head, []byte("PK")):
			return nil, fmt.Errorf("%s cannot be read as a zip file: %w", t.Src, err)
		}
	}
	if t.tar == "" {
		return nil, missingProgram("tar")
	}
	tar := &tarFormat{task: t, gzipped: bytes.HasPrefix(head, []byte(gzipMagic)), options: parseTarOptions(t.ExtraOpts)}
	return tar.withMembers(), nil
}

func missingProgram(name string) error {
	return module.Fail("Unable to find required program %s on the target: install it first", name)
}

func (t *task) unpack(kind format) error {
	members, err := kind.list()
	if err != nil {
		return err
	}
	t.result.Set("handler", kind.name()).Set("dest", t.Dest).Set("src", t.Src)
	if err := t.confine(members); err != nil {
		return err
	}
	differences, err := kind.differences(members)
	if err != nil {
		return err
	}
	if len(differences) > 0 && !t.call.Check {
		if err := kind.extract(members); err != nil {
			return err
		}
	}
	if len(differences) > 0 && t.call.Diff {
		t.result.Diffs = []module.Diff{{Prepared: strings.Join(differences, "\n") + "\n"}}
	}
	t.result.Changed = len(differences) > 0
	if !t.result.Changed || !t.call.Check {
		adjusted, err := t.setter.Apply(t.owned(members)...)
		if err != nil {
			return err
		}
		t.result.Changed = t.result.Changed || adjusted
		if err := t.checkRenamed(members); err != nil {
			return err
		}
	}
	return t.report(members)
}

// runExtraction runs the program that unpacks. If that is confined to the members, an undo log can cover it.
func (t *task) runExtraction(argv []string, members []member, confined bool) error {
	exec := abi.Exec{Argv: argv}
	for _, m := range members {
		if confined && m.name != "" {
			exec.Writes = append(exec.Writes, t.path(m.place()))
		}
	}
	exit, err := t.run(exec)
	if err != nil {
		return err
	}
	t.result.Set("extract_results", module.NewObject().
		Set("cmd", argv).Set("rc", exit.Code).Set("out", string(exit.Stdout)).Set("err", string(exit.Stderr)))
	if exit.Code != 0 {
		return fmt.Errorf("failed to unpack %s to %s: %s", t.Src, t.Dest, bytes.TrimSpace(exit.Stderr))
	}
	return nil
}

// run runs a program with its messages in English, and its file names in UTF-8.
func (t *task) run(exec abi.Exec) (*abi.Exit, error) {
	exec.Env = map[string]string{"LC_ALL": "C.UTF-8", "LANGUAGE": "C"}
	reply, err := t.call.Do(abi.Op{Exec: &exec})
	return reply.Exit, err
}

// checkRenamed fails if a member has missed the task's attributes because it is not under its listed name. unzip
// converts names that are not UTF-8 by rules that depend on how it was built.
func (t *task) checkRenamed(members []member) error {
	if !t.Any() {
		return nil
	}
	b := t.call.Batch()
	var found []*abi.Reply
	for _, m := range members {
		if rawtext.Unescape(m.name) != m.name {
			found = append(found, b.Add(abi.Op{Stat: &abi.Stat{Path: t.path(m.place())}}))
		}
	}
	if err := b.Send(); err != nil {
		return err
	}
	for _, reply := range found {
		if reply.File.Type == abi.Absent {
			return fmt.Errorf("%q is not UTF-8 and was unpacked under another name, so its attributes were not set; "+
				"set them in a task of its own, with file and recurse", rawtext.Unescape(reply.File.Path))
		}
	}
	return nil
}

// owned returns the paths that get the task's attributes: the members, and the top folders that they imply.
func (t *task) owned(members []member) (paths []string) {
	seen := map[string]bool{}
	for _, m := range members {
		top, _, _ := strings.Cut(m.place(), "/")
		for _, name := range []string{top, m.place()} {
			if !seen[name] {
				seen[name], paths = true, append(paths, t.path(name))
			}
		}
	}
	return paths
}

// path returns where a place in the archive is on the target.
func (t *task) path(place string) string {
	if place == "" {
		return filewrite.Join(t.Dest, ".") // dest may be a link
	}
	return filewrite.Join(t.Dest, place)
}

func (t *task) report(members []member) (err error) {
	if t.ListFiles {
		names := make([]string, len(members))
		for i, m := range members {
			names[i] = m.name
		}
		t.result.Set("files", names)
	}
	if t.result.Changed {
		t.dest, err = t.call.Stat(t.Dest)
	}
	attrs.Describe(t.result, t.dest)
	return err
}
