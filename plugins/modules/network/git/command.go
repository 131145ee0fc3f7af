package git

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/python/shellwords"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/plugins/modules/shared/pytext"
	"github.com/playwarden/playwarden/sdk/module"
)

// prepare checks the options, settles how git is started, and sees whether there is a repository.
func (g *checkout) prepare() error {
	if err := g.validate(); err != nil {
		return err
	}
	b := g.call.Batch()
	system := b.Add(abi.Op{System: &abi.System{}})
	found := program.Find(b, cmp.Or(g.Executable, "git"))
	repo := b.Add(abi.Op{Expand: &abi.Expand{Text: g.Repo}})
	config := b.Add(abi.Op{Stat: &abi.Stat{Path: g.Dest + "/config", Follow: true}})
	dotGit := b.Add(abi.Op{Stat: &abi.Stat{Path: g.Dest + "/.git", Follow: true}})
	dotConfig := b.Add(abi.Op{Stat: &abi.Stat{Path: g.Dest + "/.git/config", Follow: true}})
	if err := b.Send(); err != nil {
		return err
	}
	git := found(cmp.Or(g.Executable, "git"))
	if git == "" {
		return module.Fail("Failed to find required executable %q on the target", cmp.Or(g.Executable, "git"))
	}
	if g.exists = dotGit.File.Type == abi.Regular || dotConfig.File.Type == abi.Regular; g.Bare {
		g.exists = config.File.Type == abi.Regular
	}
	g.exists = g.exists && g.Dest != ""
	for _, place := range []*string{&git, &g.Dest, &g.Archive, &g.SeparateGitDir, &g.KeyFile} {
		if *place != "" && !path.IsAbs(*place) {
			*place = system.System.Dir + "/" + *place
		}
	}
	if g.Dest != "" {
		g.Dest = path.Clean(g.Dest)
	}
	if strings.HasPrefix(g.Repo, "~") {
		g.Repo = repo.Path
	}
	if strings.HasPrefix(g.Repo, "./") || strings.HasPrefix(g.Repo, "../") {
		g.Repo = path.Join(system.System.Dir, g.Repo)
	}
	if path.IsAbs(g.Repo) { // git ignores depth for a plain path.
		g.Repo = "file://" + g.Repo
	}
	g.command = append(g.command, git)
	// The ceiling keeps git from taking a repository that holds dest for a damaged one in dest.
	g.env = map[string]string{"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0", "GIT_CEILING_DIRECTORIES": path.Dir(g.Dest)}
	if ssh := g.sshCommand(system.System.Env); ssh != "" {
		g.env["GIT_SSH_COMMAND"] = ssh
	}
	return nil
}

func (g *checkout) validate() error {
	if g.Dest == "" && g.Clone {
		return errors.New("git needs dest, unless clone is false")
	}
	for _, option := range [][2]string{{"repo", g.Repo}, {"version", g.Version}, {"remote", g.Remote}, {"refspec", g.Refspec}} {
		if strings.HasPrefix(option[1], "-") || option[1] == "" && option[0] != "refspec" {
			return fmt.Errorf("%s cannot be %q", option[0], option[1])
		}
	}
	if g.Archive != "" && archiveFormat(g.Archive) == "" {
		return fmt.Errorf("archive must end in .zip, .tar, .tar.gz or .tgz, and %s does not", g.Archive)
	}
	if pytext.IsNone(g.Umask) {
		return nil
	}
	text, isText := pytext.String(g.Umask)
	mask, err := strconv.ParseUint(strings.TrimPrefix(text, "0o"), 8, 9)
	if !isText || err != nil {
		return errors.New(`umask must be octal digits in quotation marks, such as "0022"`)
	}
	g.mask = new(uint32(mask))
	g.command = []string{"/bin/sh", "-c", fmt.Sprintf(`umask %03o && exec "$@"`, mask), "sh"}
	return nil
}

// sshCommand returns "" if the task asks nothing of SSH, so that the repository's own settings hold.
func (g *checkout) sshCommand(env []string) string {
	var words []string
	if g.KeyFile != "" {
		words = append(words, "-i", g.KeyFile, "-o", "IdentitiesOnly=yes")
	}
	if g.AcceptHostkey {
		words = append(words, "-o", "StrictHostKeyChecking=no")
	}
	if g.AcceptNewKey {
		words = append(words, "-o", "StrictHostKeyChecking=accept-new")
	}
	if len(words) == 0 && g.SSHOpts == "" {
		return ""
	}
	variable := func(name string) string {
		if i := slices.IndexFunc(env, func(entry string) bool { return strings.HasPrefix(entry, name+"=") }); i >= 0 {
			return env[i][len(name)+1:]
		}
		return ""
	}
	ssh := cmp.Or(variable("GIT_SSH_COMMAND"), shellwords.Quote(cmp.Or(variable("GIT_SSH"), "ssh")))
	return ssh + " " + g.SSHOpts + " " + shellwords.Join(append(words, "-o", "BatchMode=yes"))
}

// exec describes a run of git, in the repository if there is one.
func (g *checkout) exec(arguments ...string) *abi.Exec {
	exec := program.Exec(slices.Concat(g.command, arguments)...)
	maps.Copy(g.env, exec.Env)
	if exec.Env = g.env; g.exists {
		exec.Dir = g.Dest
	}
	return exec
}

// must runs git and returns its output. If git fails, so does the task, with this account of it.
func (g *checkout) must(failure string, arguments ...string) (string, error) {
	reply, err := g.call.Do(abi.Op{Exec: g.exec(arguments...)})
	if err != nil {
		return "", err
	}
	if reply.Exit.Code != 0 {
		return "", program.Failure(failure, reply.Exit)
	}
	return strings.TrimRight(string(reply.Exit.Stdout), "\n"), nil
}

// do is must for a command whose output is of no use.
func (g *checkout) do(failure string, arguments ...string) error {
	_, err := g.must(failure, arguments...)
	return err
}

// try runs a command that answers a question by its exit code.
func (g *checkout) try(arguments ...string) (output string, ok bool) {
	output, err := g.must("", arguments...)
	return output, err == nil
}

// resolve returns the commit that a name stands for in the repository.
func (g *checkout) resolve(name string) (commit string, found bool) {
	return g.try("rev-parse", "--quiet", "--verify", name+"^{commit}")
}

// head returns the commit that is checked out, or HEAD itself in a repository that has none yet.
func (g *checkout) head() (string, error) {
	if commit, found := g.resolve("HEAD"); found {
		return commit, nil
	}
	return "HEAD", g.do("The repository in "+g.Dest+" cannot be read", "rev-parse", "--git-dir")
}
