package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("ansible.builtin.subversion", subversion) }

type svnArgs struct {
	Repo          string `json:"repo"`
	Dest          string `json:"dest"`
	Revision      string `json:"revision"`
	Force         bool   `json:"force"`
	InPlace       bool   `json:"in_place"`
	Username      string `json:"username"`
	Password      string `json:"password"`
	Executable    string `json:"executable"`
	Checkout      bool   `json:"checkout"`
	Update        bool   `json:"update"`
	Export        bool   `json:"export"`
	Switch        bool   `json:"switch"`
	ValidateCerts bool   `json:"validate_certs"`
}

// workingCopy is one run of subversion.
type workingCopy struct {
	svnArgs
	call   *module.Call
	result *module.Result
}

// svnPlace holds the lines of svn info that results show.
type svnPlace struct{ revision, url string }

func (p svnPlace) lines() []string { return []string{p.revision, p.url} }

func subversion(c *module.Call, a svnArgs) (*module.Result, error) {
	w := &workingCopy{svnArgs: a, call: c, result: module.NewResult()}
	if a.Dest == "" {
		if a.Checkout || a.Update || a.Export {
			return nil, errors.New("subversion needs dest, unless checkout, update and export are all false")
		}
		remote, err := w.info(a.Repo)
		return w.result.Set("after", remote.revision), err
	}
	b := c.Batch()
	dest := b.Add(abi.Op{Stat: &abi.Stat{Path: a.Dest, Follow: true}})
	known := b.Add(abi.Op{Exec: w.exec("info", "--", pegged(a.Dest))})
	err := b.Send()
	switch {
	case module.Is(err, abi.CodeNotFound):
		return nil, module.Fail("Failed to find required executable %q on the target", cmp.Or(a.Executable, "svn"))
	case err != nil:
	case a.Export || dest.File.Type == abi.Absent:
		err = w.create()
	case known.Exit.Code == 0:
		err = w.update(parsePlace(string(known.Exit.Stdout)))
	case a.InPlace:
		err = w.create()
	default:
		err = fmt.Errorf("%s is there already, but is not a working copy; set in_place to check out over it", a.Dest)
	}
	return w.result, err
}

// pegged keeps svn from taking an @ in a path for the start of a revision.
func pegged(path string) string {
	if strings.Contains(path, "@") {
		return path + "@"
	}
	return path
}

func (w *workingCopy) exec(verb string, arguments ...string) *abi.Exec {
	argv := []string{cmp.Or(w.Executable, "svn"), verb, "--non-interactive", "--no-auth-cache"}
	if !w.ValidateCerts {
		argv = append(argv, "--trust-server-cert")
	}
	if w.Username != "" {
		argv = append(argv, "--username", w.Username)
	}
	if w.Password != "" {
		argv = append(argv, "--password-from-stdin")
	}
	exec := program.Exec(append(argv, arguments...)...)
	// In the plain C locale, svn refuses file names that are not ASCII.
	exec.Env, exec.Stdin = map[string]string{"LC_ALL": "C.UTF-8", "LANGUAGE": "C"}, []byte(w.Password)
	return exec
}

func (w *workingCopy) svn(verb string, arguments ...string) (string, error) {
	exit, err := program.Do(w.call, w.exec(verb, arguments...))
	if err != nil {
		return "", err
	}
	return string(exit.Stdout), nil
}

func (w *workingCopy) info(target string, flags ...string) (svnPlace, error) {
	text, err := w.svn("info", append(flags, "--", target)...)
	return parsePlace(text), err
}

func parsePlace(info string) (place svnPlace) {
	for line := range strings.SplitSeq(info, "\n") {
		if strings.HasPrefix(line, "Revision: ") {
			place.revision = line
		} else if strings.HasPrefix(line, "URL: ") {
			place.url = line
		}
	}
	return place
}

func (w *workingCopy) create() error {
	if w.result.Changed = w.Checkout || w.Export; !w.result.Changed || w.call.Check {
		return nil
	}
	verb, flags := "checkout", []string{"--revision", w.Revision}
	if w.Export {
		verb = "export"
	}
	if w.Export && w.Force || !w.Export && w.InPlace {
		flags = append(flags, "--force")
	}
	if _, err := w.svn(verb, append(flags, "--", w.Repo, pegged(w.Dest))...); err != nil || w.Export {
		w.result.Changed = err == nil
		return err
	}
	if w.InPlace && w.Force {
		if _, err := w.svn("revert", "--recursive", "--", pegged(w.Dest)); err != nil {
			return err
		}
	}
	after, err := w.info(pegged(w.Dest))
	w.result.Set("before", nil).Set("after", after.lines())
	return err
}

func (w *workingCopy) update(before svnPlace) error {
	if !w.Update {
		return nil
	}
	dest := pegged(w.Dest)
	status, err := w.svn("status", "--quiet", "--ignore-externals", "--", dest)
	if err != nil {
		return err
	}
	modified := slices.ContainsFunc(strings.Split(status, "\n"), func(line string) bool { return line != "" && line[0] != '?' && line[0] != 'X' })
	if modified && !w.Force {
		return module.Fail("ERROR: modified files exist in the repository.")
	}
	if w.call.Check {
		return w.predict(before, modified)
	}
	steps := [][]string{{"update", "--revision", w.Revision, "--", dest}}
	if w.Switch {
		steps[0] = []string{"switch", "--revision", w.Revision, "--", w.Repo, dest}
	}
	if modified {
		steps = slices.Insert(steps, 0, []string{"revert", "--recursive", "--", dest})
	}
	touched := false
	for _, step := range steps {
		said, err := w.svn(step[0], step[1:]...)
		if err != nil {
			return err
		}
		touched = touched || slices.ContainsFunc(strings.Split(said, "\n"), reportsFile)
	}
	after, err := w.info(dest)
	w.result.Set("before", before.lines()).Set("after", after.lines()).Changed = modified || touched || before != after
	return err
}

// reportsFile reports whether a line of svn update names a file that it touched, as it may do in an external.
func reportsFile(line string) bool {
	return len(line) > 5 && line[4] == ' ' && strings.Trim(line[:4], "ADUCGER ") == "" && line[:4] != "    "
}

func (w *workingCopy) predict(before svnPlace, modified bool) error {
	target := pegged(w.Dest)
	if w.Switch {
		target = w.Repo
	}
	after, err := w.info(target, "--revision", w.Revision)
	w.result.Set("before", before.revision).Set("after", after.revision).Changed = modified || before != after
	return err
}
