package git

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/sdk/module"
)

// modified reports whether a file that git tracks has been changed.
func (g *checkout) modified() (bool, error) {
	if g.Bare {
		return false, nil
	}
	arguments := []string{"status", "--porcelain", "--untracked-files=no"}
	if g.TrackSubmodules { // They are meant to run ahead.
		arguments = append(arguments, "--ignore-submodules")
	}
	changes, err := g.must("The state of "+g.Dest+" cannot be read", arguments...)
	return changes != "", err
}

func (g *checkout) switchTo(goal target) error {
	failure := "Failed to checkout " + goal.name
	if goal.kind != branch {
		return g.do(failure, "checkout", "--force", g.ref(goal), "--")
	}
	if _, local := g.resolve("refs/heads/" + goal.name); local {
		if err := g.do(failure, "checkout", "--force", goal.name, "--"); err != nil {
			return err
		}
		return g.do(failure, "reset", "--hard", g.ref(goal), "--")
	}
	// Only a branch that the remote's settings cover can be tracked.
	covered, _ := g.try("config", "--get-all", "remote."+g.Remote+".fetch")
	if !strings.Contains(covered, "refs/heads/*:") && !strings.Contains(covered, "refs/heads/"+goal.name+":") {
		if err := g.do(failure, "remote", "set-branches", "--add", g.Remote, goal.name); err != nil {
			return err
		}
	}
	if g.Force {
		if err := g.do(failure, "reset", "--hard", "--"); err != nil {
			return err
		}
	}
	return g.do(failure, "checkout", "--track", "-b", goal.name, g.ref(goal))
}

// ref returns the name of a fetched goal in the repository.
func (g *checkout) ref(goal target) string {
	switch goal.kind {
	case branch:
		return g.tracking(goal.name)
	case tag:
		return "refs/tags/" + goal.name
	}
	return goal.name
}

// verify checks the signature of an annotated tag, or else of the commit, if the task asks for that.
func (g *checkout) verify(goal target) error {
	if !g.VerifyCommit {
		return nil
	}
	verb := "verify-commit"
	if kind, _ := g.try("cat-file", "-t", g.ref(goal)); kind == "tag" {
		verb = "verify-tag"
	}
	reply, err := g.call.Do(abi.Op{Exec: g.exec(verb, "--raw", g.ref(goal))})
	if err != nil {
		return err
	}
	if reply.Exit.Code != 0 {
		return program.Failure(fmt.Sprintf("Failed to verify GPG signature of commit/tag %q", g.Version), reply.Exit)
	}
	signer := signerOf(string(reply.Exit.Stderr))
	allowed := func(fingerprint string) bool { return signer != "" && strings.EqualFold(fingerprint, signer) }
	if len(g.GPGAllowlist) > 0 && !slices.ContainsFunc(g.GPGAllowlist, allowed) {
		return module.Fail("%s is signed by the key %q, which is not in gpg_allowlist", g.Version, signer)
	}
	return nil
}

// signerOf returns the fingerprint of the primary key in GnuPG's status lines.
func signerOf(status string) string {
	const primary = 11
	for line := range strings.Lines(status) {
		if fields := strings.Fields(line); len(fields) > primary && fields[0] == "[GNUPG:]" && fields[1] == "VALIDSIG" {
			return fields[primary]
		} else if len(fields) > 2 && fields[0] == "[GNUPG:]" && fields[1] == "VALIDSIG" {
			return fields[2]
		}
	}
	return ""
}

// submoduleStates returns a line for each submodule: a mark for its state, and its commit.
func (g *checkout) submoduleStates() (states []string, err error) {
	list, err := g.call.Stat(g.Dest + "/.gitmodules")
	if err != nil || list.Type == abi.Absent {
		return nil, err
	}
	status, err := g.must("Failed to retrieve submodule status", "submodule", "status", "--recursive")
	for line := range strings.Lines(status) {
		commit, _, _ := strings.Cut(line[1:], " ")
		states = append(states, line[:1]+commit)
	}
	return states, err
}

func outOfStep(states []string) bool {
	return slices.ContainsFunc(states, func(state string) bool { return state[0] != ' ' })
}

func (g *checkout) updateSubmodules() (moved bool, err error) {
	const failure = "Failed to init/update submodules"
	before, err := g.submoduleStates()
	if err != nil || len(before) == 0 {
		return false, err
	}
	arguments := []string{"submodule", "update", "--init", "--recursive"}
	if g.TrackSubmodules {
		arguments = append(arguments, "--remote")
	}
	if g.Force {
		arguments = append(arguments, "--force")
	}
	if err := g.do(failure, "submodule", "sync"); err != nil {
		return false, err
	}
	if err := g.do(failure, arguments...); err != nil {
		return false, err
	}
	after, err := g.submoduleStates()
	return !slices.Equal(before, after), err
}

// moveGitDir moves an existing repository to separate_git_dir.
func (g *checkout) moveGitDir() error {
	if g.SeparateGitDir == "" {
		return nil
	}
	current, err := g.must("The repository in "+g.Dest+" cannot be read", "rev-parse", "--git-dir")
	if err != nil {
		return err
	}
	if !path.IsAbs(current) {
		current = path.Join(g.Dest, current)
	}
	b := g.call.Batch()
	from := b.Add(abi.Op{Stat: &abi.Stat{Path: current, Follow: true}})
	to := b.Add(abi.Op{Stat: &abi.Stat{Path: g.SeparateGitDir, Follow: true}})
	switch err := b.Send(); {
	case err != nil || from.File.Inode == to.File.Inode && from.File.Device == to.File.Device:
		return err
	case to.File.Type != abi.Absent:
		return fmt.Errorf("separate_git_dir %s is there already, and is not this checkout's repository", g.SeparateGitDir)
	}
	g.result.Set("git_dir_before", current).Set("git_dir_now", g.SeparateGitDir).Changed = true
	if g.call.Check {
		return nil
	}
	return g.do("Failed to move the repository", "init", "--separate-git-dir="+g.SeparateGitDir)
}

func archiveFormat(name string) string {
	for _, format := range []string{"zip", "tar.gz", "tar", "tgz"} {
		if strings.HasSuffix(name, "."+format) {
			return format
		}
	}
	return ""
}

// archive packs the version, and replaces the file only if that gives different bytes.
func (g *checkout) archive() (err error) {
	old, err := g.call.Do(abi.Op{Stat: &abi.Stat{Path: g.Archive, Follow: true, Checksum: "sha256"}})
	if err != nil {
		return err
	}
	if g.call.Check {
		g.result.Changed = g.result.Changed || old.File.Type == abi.Absent
		return nil
	}
	draft, err := g.call.Do(abi.Op{Temp: &abi.Temp{Scratch: true}})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, g.call.Remove(draft.Path)) }()
	version := "HEAD"
	if g.Bare || !g.Update {
		version = g.Version
	}
	err = g.do("Failed to perform archive operation",
		"archive", "--format="+archiveFormat(g.Archive), "--prefix="+g.ArchivePrefix, "--output="+draft.Path, version)
	if err != nil {
		return err
	}
	made, err := g.call.Do(abi.Op{Stat: &abi.Stat{Path: draft.Path, Checksum: "sha256"}})
	if err != nil || made.File.Checksum == old.File.Checksum {
		return err
	}
	write := abi.Write{Path: g.Archive, From: draft.Path}
	if g.mask != nil && old.File.Type == abi.Absent {
		write.Mode = new(0o666 &^ *g.mask)
	}
	g.result.Changed = true
	_, err = g.call.Do(abi.Op{Write: &write})
	return err
}
