// Package divert holds the module dpkg_divert, which makes dpkg put a package's file elsewhere.
package divert

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/packages/tool"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("community.general.dpkg_divert", run) }

// local is the holder of a diversion that belongs to no package.
const local = "LOCAL"

type args struct {
	Path   string `json:"path"`
	State  string `json:"state"`
	Holder string `json:"holder"`
	Divert string `json:"divert"`
	Rename bool   `json:"rename"`
	Force  bool   `json:"force"`
}

// diversion is zero if the path has none.
type diversion struct{ holder, divert string }

type task struct {
	args
	call               *module.Call
	program            string
	commands, messages []string
}

func run(c *module.Call, a args) (*module.Result, error) {
	if !strings.HasPrefix(a.Path, "/") {
		return nil, fmt.Errorf("path must be absolute: %s", a.Path)
	}
	t := &task{args: a, call: c}
	found, err := t.look()
	if err != nil {
		return nil, err
	}
	var wanted diversion
	if a.State == "present" {
		wanted = diversion{cmp.Or(a.Holder, local), cmp.Or(a.Divert, a.Path+".distrib")}
	}
	if found == wanted || found == (diversion{}) || wanted == (diversion{}) {
		err = t.addOrRemove(found, wanted)
	} else {
		err = t.replace(found, wanted)
	}
	if err != nil {
		return nil, err
	}
	r := &module.Result{Changed: found != wanted, Diffs: []module.Diff{{}}}
	if c.Diff {
		r.Diffs[0] = module.Diff{Before: t.describe(found), After: t.describe(wanted)}
	}
	return r.Set("diversion", t.describe(wanted)).Set("commands", t.commands).Set("messages", t.messages), nil
}

func (t *task) look() (diversion, error) {
	b := t.call.Batch()
	found := program.Find(b, "dpkg-divert")
	holder, name := b.Add(program.Look("dpkg-divert", "--listpackage", t.Path)), b.Add(program.Look("dpkg-divert", "--truename", t.Path))
	if err := b.Send(); err != nil {
		return diversion{}, err
	}
	t.program = found("dpkg-divert")
	if holder.Exit.Code != 0 {
		return diversion{}, program.Failure("dpkg-divert failed", holder.Exit)
	}
	if len(holder.Exit.Stdout) == 0 {
		return diversion{}, nil
	}
	return diversion{strings.TrimSpace(string(holder.Exit.Stdout)), strings.TrimSuffix(string(name.Exit.Stdout), "\n")}, nil
}

func (t *task) describe(d diversion) *module.Object {
	o := module.NewObject().Set("path", t.Path)
	if d == (diversion{}) {
		return o.Set("state", "absent").Set("divert", nil).Set("holder", nil)
	}
	return o.Set("state", "present").Set("divert", d.divert).Set("holder", d.holder)
}

// command returns the arguments that bring about the task's state.
func (t *task) command() tool.Flags {
	flags := tool.Flags{}.If(t.Rename, "--rename").If(!t.Rename, "--no-rename")
	if t.State == "absent" {
		return append(flags, "--remove", t.Path)
	}
	isLocal := t.Holder == "" || t.Holder == local
	return append(flags.If(isLocal, "--local").If(!isLocal, "--package", t.Holder).If(t.Divert != "", "--divert", t.Divert), "--add", t.Path)
}

// divert runs dpkg-divert, which in check mode only says what it would do.
func (t *task) divert(words ...string) error {
	argv := append(tool.Flags{t.program}.If(t.call.Check, "--test"), words...)
	said, err := tool.Output(t.call, argv...)
	t.commands, t.messages = append(t.commands, t.program+" "+strings.Join(words, " ")), append(t.messages, strings.TrimSpace(said))
	return err
}

func (t *task) addOrRemove(found, wanted diversion) error {
	if !t.Rename || found == wanted {
		return t.divert(t.command()...)
	}
	from, to := t.Path, wanted.divert
	if t.State == "absent" {
		from, to = found.divert, t.Path
	}
	hasSource, taken, err := t.exist(from, to)
	switch {
	case err != nil:
		return err
	case hasSource && taken && !t.Force:
		return fmt.Errorf("%s cannot be renamed, because %s exists: force replaces it", from, to)
	case hasSource && taken && t.call.Check:
		t.predict(t.command())
		return nil
	case hasSource && taken:
		if err := t.call.Remove(to); err != nil {
			return err
		}
	}
	return t.divert(t.command()...)
}

// predict notes a command that cannot be tried, because it rests on a change that check mode has left out.
func (t *task) predict(words []string) {
	t.commands = append(t.commands, t.program+" "+strings.Join(words, " "))
	t.messages = append(t.messages, "not tried in check mode")
}

// replace changes a diversion's holder or place, which dpkg-divert can only do by removing it first.
func (t *task) replace(found, wanted diversion) error {
	hasSource, taken, err := t.exist(found.divert, wanted.divert)
	if err != nil {
		return err
	}
	if err := t.divert("--no-rename", "--remove", t.Path); err != nil {
		return err
	}
	// What is at the path now is not the package's file, and must stay.
	add := t.command()
	add[0] = "--no-rename"
	if t.call.Check {
		t.predict(add)
		return nil
	}
	if err := t.divert(add...); err != nil {
		restore := task{args: args{Path: t.Path, Holder: found.holder, Divert: found.divert}}
		return cmp.Or(t.divert(restore.command()...), err)
	}
	if t.Rename && hasSource && (!taken || t.Force) && found.divert != wanted.divert {
		_, err = t.call.Do(abi.Op{Rename: &abi.Rename{From: found.divert, To: wanted.divert}})
	}
	return err
}

func (t *task) exist(first, second string) (hasFirst, hasSecond bool, err error) {
	b := t.call.Batch()
	one, other := b.Add(abi.Op{Stat: &abi.Stat{Path: first}}), b.Add(abi.Op{Stat: &abi.Stat{Path: second}})
	if err := b.Send(); err != nil {
		return false, false, err
	}
	return one.File.Type != abi.Absent, other.File.Type != abi.Absent, nil
}
