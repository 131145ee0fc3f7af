package galaxy

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/playwarden/playwarden/host/internal/app/galaxy/layout"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/lock"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/requirements"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/server"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/internal/testing/testgalaxy"
	"github.com/playwarden/playwarden/internal/testing/testneed"
)

type files = testgalaxy.Files

// project is a folder with a requirements file, and a server of its own.
type project struct {
	*testing.T
	*testgalaxy.Server
	dir string
	env map[string]string
	// said has the progress and the warnings of the last install.
	said string
}

func newProject(t *testing.T) *project {
	t.Parallel()
	p := &project{T: t, Server: testgalaxy.New(t), dir: t.TempDir()}
	p.env = map[string]string{"HOME": p.dir, "ANSIBLE_GALAXY_SERVER": p.URL}
	p.write("ansible.cfg", "")
	return p
}

func (p *project) path(name string) string { return filepath.Join(p.dir, name) }

func (p *project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatalf("%s\n%s", diag.Format(err), p.said)
	}
}

func (p *project) write(name, content string) {
	p.must(os.MkdirAll(filepath.Dir(p.path(name)), 0o755))
	p.must(os.WriteFile(p.path(name), []byte(content), 0o644))
}

func (p *project) read(name string) string {
	data, _ := os.ReadFile(p.path(name)) // What is missing is empty.
	return string(data)
}

func (p *project) require(text string) {
	p.write("requirements.yml", strings.ReplaceAll(text, "$DIR", p.dir))
}

// clear leaves what a fresh clone of the project has.
func (p *project) clear() {
	p.must(os.RemoveAll(p.path("roles")))
	p.must(os.RemoveAll(p.path("ansible_collections")))
}

func (p *project) request(r Request) (Request, error) {
	var mu sync.Mutex
	p.said = ""
	r.Say = func(format string, args ...any) {
		mu.Lock()
		defer mu.Unlock()
		p.said += fmt.Sprintf(format+"\n", args...)
	}
	r.Warn = func(w diag.Warning) { r.Say("warning: %s", w.Msg) }
	c, err := config.Load(config.Options{Dir: p.dir, File: "ansible.cfg", Env: func(name string) (string, bool) {
		text, ok := p.env[name]
		return text, ok
	}})
	p.must(err)
	r.Servers, err = server.NewList(c, server.Options{Say: r.Say, Secret: func(string) {}})
	p.must(err)
	r.LockPath = p.path("requirements.lock")
	r.Set, err = requirements.Load(p.path("requirements.yml"), r.Warn)
	return r, err
}

func (p *project) try(r Request) error {
	r, err := p.request(r)
	if err != nil {
		return err
	}
	r.RolesDir, r.CollectionsDir = p.path("roles"), p.path("ansible_collections")
	return Install(p.Context(), r)
}

// install checks the names and versions that are installed and locked afterwards.
func (p *project) install(r Request, want string) {
	p.Helper()
	p.must(p.try(r))
	pins, err := lock.Read(p.path("requirements.lock"))
	p.must(err)
	var locked []string
	for _, pin := range append(pins.Roles, pins.Collections...) {
		locked = append(locked, pin.Name+":"+pin.Version)
	}
	if got := p.installed(); got != want || strings.Join(locked, " ") != want {
		p.Fatalf("installed %q and locked %q, want %q\n%s", got, locked, want, p.said)
	}
}

func (p *project) installed() string {
	var all []string
	entries, _ := os.ReadDir(p.path("roles")) // There may be none.
	for _, entry := range entries {
		version := "?"
		if record := layout.ReadRole(p.path("roles/" + entry.Name())); record != nil {
			version = record.Version
		}
		all = append(all, entry.Name()+":"+version)
	}
	for _, c := range layout.Collections(p.path("ansible_collections")) {
		all = append(all, c.Name+":"+c.Version)
	}
	return strings.Join(all, " ")
}

// refuse checks that an install fails with some words, and changes nothing.
func (p *project) refuse(r Request, words ...string) {
	p.Helper()
	installed, pins := p.installed(), p.read("requirements.lock")
	err := p.try(r)
	if err == nil {
		p.Fatalf("the install worked:\n%s", p.said)
	}
	p.contains(diag.Format(err), words...)
	if p.installed() != installed || p.read("requirements.lock") != pins {
		p.Errorf("a failed install changed %q to %q, or the lock file", installed, p.installed())
	}
}

func (p *project) contains(text string, words ...string) {
	p.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			p.Errorf("%q is not in:\n%s", word, text)
		}
	}
}

// commit writes files into a repository, and points a tag at the new commit.
func (p *project) commit(repository, tag string, content files) {
	git := testneed.Program(p, "git")
	for name, text := range content {
		p.write(repository+"/"+name, text)
	}
	for _, args := range [][]string{{"init"}, {"add", "."}, {"commit", "-m", tag}, {"tag", "-f", tag}} {
		command := exec.Command(git, append([]string{"-c", "user.name=T", "-c", "user.email=t@example.org"}, args...)...)
		command.Dir, command.Env = p.path(repository), append(os.Environ(), "GIT_CONFIG_GLOBAL=/dev/null")
		if output, err := command.CombinedOutput(); err != nil {
			p.Fatalf("git %s: %v\n%s", args, err, output)
		}
	}
}

func galaxyYAML(name, version, more string) string {
	return "namespace: acme\nname: " + name + "\nversion: " + version + "\nreadme: README.md\nauthors: [A]\n" + more
}
