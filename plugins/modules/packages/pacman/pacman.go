// Package pacman holds the module for Arch Linux's package manager.
package pacman

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/internal/python/shellwords"
	"github.com/playwarden/playwarden/plugins/modules/packages/tool"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("community.general.pacman", pacman) }

type args struct {
	Name        []string `json:"name"`
	State       string   `json:"state"`
	Executable  string   `json:"executable"`
	ExtraArgs   string   `json:"extra_args"`
	UpdateArgs  string   `json:"update_cache_extra_args"`
	UpgradeArgs string   `json:"upgrade_extra_args"`
	Reason      string   `json:"reason"`
	ReasonFor   string   `json:"reason_for"`
	Force       bool     `json:"force"`
	NoSave      bool     `json:"remove_nosave"`
	UpdateCache bool     `json:"update_cache"`
	Upgrade     bool     `json:"upgrade"`
}

// A run is one call of pacman.
type run struct {
	args
	call   *module.Call
	result *module.Result
	// extra holds the words of each option with more arguments, by its text.
	extra map[string][]string
	// installed holds the versions that the call found, and changes those that it leaves, with "" for a removal.
	installed, changes map[string]string
	stdout, stderr     string
	messages           []string
}

func pacman(c *module.Call, a args) (*module.Result, error) {
	r := &run{args: a, call: c, result: module.NewResult(), extra: map[string][]string{}, changes: map[string]string{}}
	names, err := tool.Operands("name", tool.Items(a.Name)...)
	if err != nil {
		return nil, err
	}
	for _, text := range []string{a.ExtraArgs, a.UpdateArgs, a.UpgradeArgs} {
		if r.extra[text], err = shellwords.Split(text); err != nil {
			return nil, fmt.Errorf("%q cannot be split into words: %w", text, err)
		}
	}
	if a.UpdateCache {
		if err := r.refresh(); err != nil {
			return nil, err
		}
	}
	if r.installed, err = r.pairs("--query"); err != nil {
		return nil, err
	}
	switch {
	case a.Upgrade:
		err = r.upgrade()
	case len(names) == 0:
		return r.report(), nil
	case a.State == "absent" || a.State == "removed":
		err = r.remove(names)
	default:
		err = r.install(names)
	}
	return r.report().Set("packages", slices.Sorted(maps.Keys(r.changes))), err
}

func (r *run) report() *module.Result {
	r.result.Changed = r.result.Changed || len(r.changes) > 0
	if r.stdout != "" || r.stderr != "" {
		r.result.Set("stdout", r.stdout).Set("stderr", r.stderr)
	}
	if r.call.Diff && len(r.changes) > 0 {
		var before, after string
		for _, name := range slices.Sorted(maps.Keys(r.changes)) {
			if version := r.installed[name]; version != "" {
				before += name + "-" + version + "\n"
			}
			if version := r.changes[name]; version != "" {
				after += name + "-" + version + "\n"
			}
		}
		r.result.Set("diff", module.NewObject().Set("before", before).Set("after", after))
	}
	return r.result.Msg(strings.Join(r.messages, " "))
}

// rows runs a query, and returns the lines that have two words or more. Finding nothing is no error.
func (r *run) rows(words ...string) (rows [][]string, err error) {
	exit, err := tool.Ask(r.call, append([]string{r.Executable}, words...)...)
	if err != nil {
		return nil, err
	}
	if exit.Code != 0 && strings.Contains(string(exit.Stderr), "error:") {
		return nil, program.Failure(r.Executable+" failed", exit)
	}
	for line := range strings.Lines(string(exit.Stdout)) {
		if row := strings.Fields(line); len(row) > 1 && row[0] != "::" && !strings.HasSuffix(line, "...\n") {
			rows = append(rows, row)
		}
	}
	return rows, nil
}

// pairs is rows for a query that prints names and versions.
func (r *run) pairs(words ...string) (map[string]string, error) {
	rows, err := r.rows(words...)
	versions := map[string]string{}
	for _, row := range rows {
		versions[row[0]] = row[1]
	}
	return versions, err
}

// do runs a command that changes the target, except in check mode.
func (r *run) do(words ...string) error {
	if r.call.Check {
		return nil
	}
	exit, err := program.Do(r.call, tool.Exec(slices.Concat([]string{r.Executable, "--noconfirm"}, words)...))
	if err == nil {
		r.stdout, r.stderr = r.stdout+string(exit.Stdout), r.stderr+string(exit.Stderr)
	}
	return err
}

// transact notes the packages that a command will touch, and runs it if there are any.
func (r *run) transact(words []string, operands []string) error {
	printing := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == "--nosave" })
	planned, err := r.pairs(slices.Concat(printing, []string{"--noconfirm", "--print-format", "%n %v"}, operands)...)
	if err != nil || len(planned) == 0 {
		return err
	}
	if err := r.do(slices.Concat(words, []string{"--noprogressbar"}, operands)...); err != nil {
		return err
	}
	for name, version := range planned {
		if r.changes[name] = version; words[0] == "--remove" {
			r.changes[name] = ""
		}
	}
	return nil
}

// say adds one of three messages, by whether nothing changed, something would have, or it did.
func (r *run) say(nothing, would, did string) {
	switch {
	case len(r.changes) == 0:
		r.messages = append(r.messages, nothing)
	case r.call.Check:
		r.messages = append(r.messages, fmt.Sprintf(would, len(r.changes)))
	default:
		r.messages = append(r.messages, strings.ReplaceAll(did, "%d", fmt.Sprint(len(r.changes))))
	}
}

func (r *run) refresh() error {
	updated, message := true, "Would have updated the package db"
	if !r.call.Check {
		before, _ := r.rows("--sync", "--list") // There may be no lists yet.
		if err := r.do(append(tool.Flags{"--sync", "--refresh"}.If(r.Force, "--refresh"), r.extra[r.UpdateArgs]...)...); err != nil {
			return err
		}
		after, err := r.rows("--sync", "--list")
		if err != nil {
			return err
		}
		updated, message = r.Force || !slices.EqualFunc(before, after, slices.Equal), "Updated package db"
	}
	r.result.Set("cache_updated", updated).Changed = updated
	r.messages = append(r.messages, message)
	return nil
}

func (r *run) upgrade() error {
	err := r.transact(append([]string{"--sync", "--sysupgrade"}, r.extra[r.UpgradeArgs]...), nil)
	r.say("Nothing to upgrade", "%d packages would have been upgraded", "System upgraded")
	return err
}

// List describes each installed package for package_facts.
func List(c *module.Call, found func(name string, details *module.Object)) error {
	output, err := tool.Output(c, "pacman", "--query", "--info")
	for entry := range strings.SplitSeq(output, "\n\n") {
		fields := map[string]string{}
		for line := range strings.Lines(entry) {
			key, value, _ := strings.Cut(line, " : ")
			fields[strings.TrimSpace(key)] = strings.TrimSpace(value)
		}
		details := module.NewObject().Set("name", fields["Name"]).Set("version", fields["Version"]).Set("arch", fields["Architecture"]).Set("provides", nil)
		if provides := strings.Fields(fields["Provides"]); fields["Provides"] != "None" {
			for i := range provides {
				provides[i], _, _ = strings.Cut(provides[i], "=")
			}
			details.Set("provides", provides)
		}
		if fields["Name"] != "" {
			found(fields["Name"], details)
		}
	}
	return err
}
