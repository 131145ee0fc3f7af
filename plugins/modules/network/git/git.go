// Package git is the module that keeps a checkout of a Git repository at a version.
package git

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("ansible.builtin.git", run) }

type args struct {
	Repo            string          `json:"repo"`
	Dest            string          `json:"dest"`
	Version         string          `json:"version"`
	Remote          string          `json:"remote"`
	Refspec         string          `json:"refspec"`
	Reference       string          `json:"reference"`
	Depth           int             `json:"depth"`
	Force           bool            `json:"force"`
	Clone           bool            `json:"clone"`
	Update          bool            `json:"update"`
	Bare            bool            `json:"bare"`
	Recursive       bool            `json:"recursive"`
	SingleBranch    bool            `json:"single_branch"`
	TrackSubmodules bool            `json:"track_submodules"`
	VerifyCommit    bool            `json:"verify_commit"`
	GPGAllowlist    []string        `json:"gpg_allowlist"`
	AcceptHostkey   bool            `json:"accept_hostkey"`
	AcceptNewKey    bool            `json:"accept_newhostkey"`
	KeyFile         string          `json:"key_file"`
	SSHOpts         string          `json:"ssh_opts"`
	Executable      string          `json:"executable"`
	Umask           json.RawMessage `json:"umask"`
	Archive         string          `json:"archive"`
	ArchivePrefix   string          `json:"archive_prefix"`
	SeparateGitDir  string          `json:"separate_git_dir"`
}

// checkout is one run of the module.
type checkout struct {
	args
	call   *module.Call
	result *module.Result
	// command starts git, with env.
	command []string
	env     map[string]string
	// mask is the umask that the task asks for, if it does.
	mask *uint32
	// exists says that Dest holds a repository.
	exists bool
	// before and after are the commits that HEAD names. before is empty if there was no repository.
	before, after string
}

func run(c *module.Call, a args) (*module.Result, error) {
	g := &checkout{args: a, call: c, result: module.NewResult()}
	err := g.prepare()
	switch {
	case err != nil:
		return nil, err
	case g.exists:
		err = g.update()
	default:
		err = g.create()
	}
	if err != nil {
		return g.result, err
	}
	g.result.Set("after", g.after)
	if g.result.Changed = g.result.Changed || g.before != g.after; g.before != g.after && c.Diff {
		g.result.Diffs = []module.Diff{{Prepared: g.diff()}}
	}
	if g.Archive != "" && (g.exists || c.Check && g.Clone) {
		err = g.archive()
	}
	return g.result, err
}

func (g *checkout) create() error {
	g.result.Set("before", nil)
	goal, err := g.locate()
	if err != nil {
		return err
	}
	if g.call.Check || !g.Clone {
		g.after = goal.commit
		return nil
	}
	if err := g.clone(goal); err != nil {
		return err
	}
	g.exists, g.result.Changed = true, true
	if goal.kind == defaultBranch && !g.Bare {
		if goal.name, err = g.currentBranch(); err != nil {
			return err
		}
		goal.kind = branch
	}
	if err := g.verify(goal); err != nil {
		g.result.Changed = false
		return cmp.Or(g.discardClone(), err)
	}
	return g.settle(goal, false)
}

// discardClone empties what the clone has just filled, so that files which are not to be trusted do not stay.
func (g *checkout) discardClone() error {
	made, err := g.call.Do(abi.Op{Walk: &abi.Walk{Path: g.Dest, Depth: 1}})
	if err != nil {
		return err
	}
	b := g.call.Batch()
	for _, file := range made.Files {
		b.Add(abi.Op{Remove: &abi.Remove{Path: file.Path, Recursive: true}})
	}
	if g.SeparateGitDir != "" {
		b.Add(abi.Op{Remove: &abi.Remove{Path: g.SeparateGitDir, Recursive: true}})
	}
	return b.Send()
}

func (g *checkout) update() (err error) {
	if g.before, err = g.head(); err != nil {
		return err
	}
	g.result.Set("before", g.before)
	if g.after = g.before; !g.Update {
		return g.moveGitDir()
	}
	modified, err := g.modified()
	if err != nil {
		return err
	}
	if modified && !g.Force {
		return module.Fail("Local modifications exist in the destination: %s (force=no).", g.Dest)
	}
	// The server is asked first, so that a wrong address costs no local change.
	goal, err := g.locate()
	if err != nil {
		return err
	}
	if err := errors.Join(g.moveGitDir(), g.pointRemote()); err != nil {
		return err
	}
	if g.result.Changed = g.result.Changed || modified; g.call.Check {
		return g.predict(goal)
	}
	if modified {
		g.result.Msg("Local modifications exist in the destination: " + g.Dest)
	}
	if err := g.fetch(goal); err != nil {
		return err
	}
	if err := g.verify(goal); err != nil {
		return err
	}
	return g.settle(goal, true)
}

// settle brings the working tree to a goal that has been fetched.
func (g *checkout) settle(goal target, reportSubmodules bool) (err error) {
	if !g.Bare {
		if err := g.switchTo(goal); err != nil {
			return err
		}
	}
	if g.Recursive && !g.Bare {
		moved, err := g.updateSubmodules()
		if err != nil {
			return err
		}
		if moved && reportSubmodules {
			g.result.Set("submodules_changed", true).Changed = true
		}
	}
	g.after, err = g.head()
	return err
}

// predict is check mode's update. It fetches nothing.
func (g *checkout) predict(goal target) error {
	g.after = goal.commit
	if goal.kind == other {
		if known, found := g.resolve(goal.name); found {
			g.after = known
		}
	}
	if g.Bare && (goal.kind == tag || goal.kind == other) { // Such a version does not move a bare repository's HEAD.
		g.after = g.before
	}
	if !g.Recursive || g.Bare {
		return nil
	}
	states, err := g.submoduleStates()
	if !g.TrackSubmodules && outOfStep(states) {
		g.result.Set("submodules_changed", true).Changed = true
	}
	return err
}

func (g *checkout) diff() string {
	if g.before == "" {
		return ">> Newly checked out " + g.after
	}
	if text, ok := g.try("diff", "--no-ext-diff", "--no-color", g.before, g.after, "--"); ok {
		return text + "\n"
	}
	return fmt.Sprintf(">> From %s to %s, which has not been fetched", g.before, g.after)
}
