package git

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/sdk/module"
)

// kind is what a version is to the server.
type kind int

const (
	// other is a commit's hash, or a name that only the local repository or a refspec gives.
	other kind = iota
	// defaultBranch is the server's HEAD, before there is a clone to tell its name.
	defaultBranch
	branch
	tag
)

// target is the version to check out. For the kind other, its commit is its name.
type target struct {
	kind         kind
	name, commit string
}

// locate asks the server what the version is. HEAD stands for the branch that a checkout is on.
func (g *checkout) locate() (goal target, err error) {
	name := g.Version
	if name == "HEAD" && g.exists {
		if name, err = g.currentBranch(); err != nil {
			return goal, err
		}
	}
	listing, err := g.must("The repository cannot be reached", "ls-remote", g.Repo,
		"HEAD", "refs/heads/"+name, "refs/tags/"+name, "refs/tags/"+name+"^{}")
	if err != nil {
		return goal, err
	}
	goal = classify(listing, name)
	if g.Version == "HEAD" && goal.kind != branch && goal.kind != defaultBranch {
		if !g.exists {
			return goal, module.Fail("The repository has no HEAD, so there is nothing to check out")
		}
		return goal, module.Fail("%s is on the branch %s, which the server does not have; give a version", g.Dest, name)
	}
	return goal, nil
}

// classify finds a name in the output of ls-remote. A branch wins over a tag.
func classify(listing, name string) target {
	commits := map[string]string{}
	for line := range strings.Lines(listing) {
		if fields := strings.Fields(line); len(fields) == 2 {
			commits[fields[1]] = fields[0]
		}
	}
	switch head, tagged := commits["refs/heads/"+name], commits["refs/tags/"+name]; {
	case name == "HEAD" && commits[name] != "":
		return target{defaultBranch, name, commits[name]}
	case head != "":
		return target{branch, name, head}
	case tagged != "":
		return target{tag, name, cmp.Or(commits["refs/tags/"+name+"^{}"], tagged)}
	}
	return target{other, name, name}
}

// currentBranch returns the branch that is checked out, or with none, the server's default one.
func (g *checkout) currentBranch() (string, error) {
	for _, ref := range [][2]string{{"HEAD", "refs/heads/"}, {g.tracking("HEAD"), g.tracking("")}} {
		if full, ok := g.try("symbolic-ref", "--quiet", ref[0]); ok {
			return strings.TrimPrefix(full, ref[1]), nil
		}
	}
	listing, err := g.must("The repository cannot be reached", "ls-remote", "--symref", g.Repo, "HEAD")
	if err != nil {
		return "", err
	}
	if rest, named := strings.CutPrefix(listing, "ref: refs/heads/"); named {
		name, _, _ := strings.Cut(rest, "\t")
		return name, nil
	}
	return "", module.Fail("The repository's HEAD is not a branch; give a version")
}

// tracking returns the ref under which a branch of the server's is kept.
func (g *checkout) tracking(name string) string {
	if g.Bare {
		return "refs/heads/" + name
	}
	return "refs/remotes/" + g.Remote + "/" + name
}

// refspec returns the one that fetches only a branch or a tag.
func (g *checkout) refspec(goal target) string {
	if goal.kind == tag {
		return "+refs/tags/" + goal.name + ":refs/tags/" + goal.name
	}
	return "+refs/heads/" + goal.name + ":" + g.tracking(goal.name)
}

func (g *checkout) depth() []string {
	if g.Depth < 1 {
		return nil
	}
	return []string{"--depth", strconv.Itoa(g.Depth)}
}

func (g *checkout) clone(goal target) error {
	arguments := []string{"clone", "--origin", g.Remote}
	if g.Bare {
		arguments = []string{"clone", "--bare"}
	}
	if goal.kind != other || g.Refspec != "" {
		arguments = append(arguments, g.depth()...)
	} else if g.Depth > 0 {
		g.result.Warn("depth is ignored, since %s is neither a branch nor a tag and there is no refspec", g.Version)
	}
	if (goal.kind == branch || goal.kind == tag) && (g.Depth > 0 || g.SingleBranch) {
		arguments = append(arguments, "--branch", goal.name)
	}
	if g.SingleBranch {
		arguments = append(arguments, "--single-branch")
	}
	if g.Reference != "" {
		arguments = append(arguments, "--reference="+g.Reference)
	}
	if g.SeparateGitDir != "" {
		arguments = append(arguments, "--separate-git-dir="+g.SeparateGitDir)
	}
	if err := g.do("Failed to clone the repository", append(arguments, "--", g.Repo, g.Dest)...); err != nil {
		return err
	}
	g.exists = true
	if g.Bare && g.Remote != "origin" {
		if err := g.do("Failed to add the remote "+g.Remote, "remote", "add", g.Remote, g.Repo); err != nil {
			return err
		}
	}
	if g.Refspec == "" {
		return nil
	}
	return g.do(fetchFailure, slices.Concat([]string{"fetch"}, g.depth(), []string{g.Remote, g.Refspec})...)
}

const fetchFailure = "Failed to download remote objects and refs"

// fetch brings in the goal. With depth that is all, and otherwise the tags and branches come too.
func (g *checkout) fetch(goal target) error {
	arguments, refspecs := []string{"fetch"}, strings.Fields(g.Refspec)
	if g.Force {
		arguments = append(arguments, "--force")
	}
	switch named := goal.kind != other; {
	case g.Depth > 0 && named:
		arguments, refspecs = append(arguments, g.depth()...), append(refspecs, g.refspec(goal))
	case g.Depth > 0 && len(refspecs) > 0:
		arguments = append(arguments, g.depth()...)
	case g.Bare:
		refspecs = append(refspecs, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
	default:
		arguments = append(arguments, "--tags")
	}
	if err := g.do(fetchFailure, slices.Concat(arguments, []string{"--", g.Remote}, refspecs)...); err != nil {
		return err
	}
	if goal.kind != branch {
		return nil
	}
	if has, _ := g.resolve(g.tracking(goal.name)); has == goal.commit {
		return nil
	}
	// A clone of one branch, or a refspec, has kept this one out.
	return g.do(fetchFailure, "fetch", g.Remote, g.refspec(goal))
}

// pointRemote makes the remote's address that of the task.
func (g *checkout) pointRemote() error {
	current, known := g.try("config", "--get", "remote."+g.Remote+".url")
	plain := func(address string) string { return path.Clean(strings.TrimPrefix(address, "file://")) }
	differs := !known || plain(current) != plain(g.Repo)
	g.result.Set("remote_url_changed", differs)
	if g.result.Changed = g.result.Changed || differs; !differs || g.call.Check {
		return nil
	}
	verb := "set-url"
	if !known {
		verb = "add"
	}
	return g.do("Failed to set the address of "+g.Remote, "remote", verb, g.Remote, g.Repo)
}
