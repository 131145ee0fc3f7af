package galaxy

import (
	"os"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/internal/testing/testgalaxy"
)

func (p *project) publish(version string) {
	p.AddRole("acme.motd", version, files{"tasks/main.yml": "# " + version + "\n"})
	p.AddCollection("acme.base", version, nil)
	p.AddCollection("acme.db", version, nil)
	p.AddCollection("acme.web", version, nil, "acme.base", ">=1.0.0")
}

const everything = "roles: [acme.motd]\ncollections: [acme.web, acme.db]\n"

func TestTheLockHoldsUntilItIsMoved(t *testing.T) {
	p := newProject(t)
	p.publish("1.0.0")
	p.require(everything)
	p.refuse(Request{Locked: true}, "--locked", "acme.motd", "acme.web")
	const first = "acme.motd:1.0.0 acme.base:1.0.0 acme.db:1.0.0 acme.web:1.0.0"
	p.install(Request{}, first)

	p.publish("1.9.0")
	p.publish("1.10.0")
	before := p.Requests()
	p.install(Request{}, first)
	p.install(Request{Locked: true}, first)
	if p.Requests() != before {
		t.Errorf("with everything present, there were %d requests", p.Requests()-before)
	}
	p.clear()
	p.install(Request{Locked: true}, first)
	p.write("ansible_collections/acme/base/README.md", "edited")
	p.install(Request{Force: true}, first)
	p.contains(p.read("ansible_collections/acme/base/README.md"), "acme.base 1.0.0")

	p.require(strings.Replace(everything, "acme.db", `{name: acme.db, version: "<1.10.0"}`, 1))
	p.refuse(Request{Locked: true}, "acme.db:<1.10.0")
	p.install(Request{}, "acme.motd:1.0.0 acme.base:1.0.0 acme.db:1.9.0 acme.web:1.0.0")
	p.refuse(Request{Upgrade: true, Only: []string{"acme.wbe"}}, "acme.wbe is not among")
	p.install(Request{Upgrade: true, Only: []string{"acme.web", "acme.motd"}}, "acme.motd:1.10.0 acme.base:1.0.0 acme.db:1.9.0 acme.web:1.10.0")
	p.install(Request{NoDeps: true}, "acme.motd:1.10.0 acme.base:1.0.0 acme.db:1.9.0 acme.web:1.10.0")
	p.install(Request{Upgrade: true}, "acme.motd:1.10.0 acme.base:1.10.0 acme.db:1.9.0 acme.web:1.10.0")
	if p.read("ansible_collections/acme.base-1.0.0.info/GALAXY.yml") != "" || p.read("ansible_collections/acme.base-1.10.0.info/GALAXY.yml") == "" {
		t.Error("GALAXY.yml did not follow the version")
	}

	p.require("collections: [acme.web]\n")
	p.refuse(Request{Locked: true}, "acme.db, acme.motd")
	p.must(p.try(Request{}))
	if pins := p.read("requirements.lock"); strings.Contains(pins, "acme.db") || strings.Contains(pins, "acme.motd") {
		t.Errorf("what is no longer required is still locked:\n%s", pins)
	}
}

func TestChangedBytesAreRefused(t *testing.T) {
	other := files{"tasks/main.yml": "other"}
	for name, c := range map[string]struct {
		requirement string
		change      func(*project)
	}{
		"role":            {"roles: [acme.motd]", func(p *project) { p.AddRole("acme.motd", "1.0.0", other) }},
		"role URL":        {"roles: [{name: motd, src: '$ROLE'}]", func(p *project) { p.AddRole("acme.motd", "1.0.0", other) }},
		"collection":      {"collections: [acme.db]", func(p *project) { p.AddCollection("acme.db", "1.0.0", other) }},
		"dependency":      {"collections: [acme.web]", func(p *project) { p.AddCollection("acme.base", "1.0.0", other) }},
		"collection URL":  {"collections: ['$DB']", func(p *project) { p.AddCollection("acme.db", "1.0.0", other) }},
		"collection file": {"collections: [$DIR/db.tar.gz]", func(p *project) { p.write("db.tar.gz", string(testgalaxy.Collection("acme.db", "1.0.0", other, nil))) }},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.publish("1.0.0")
			p.write("db.tar.gz", string(testgalaxy.Collection("acme.db", "1.0.0", nil, nil)))
			p.require(strings.NewReplacer("$ROLE", p.ArchiveURL("acme.motd", "1.0.0"), "$DB", p.ArchiveURL("acme.db", "1.0.0")).Replace(c.requirement))
			p.must(p.try(Request{}))
			c.change(p)
			p.refuse(Request{Force: true}, "has changed since it was locked", "galaxy update")
			p.clear()
			p.refuse(Request{}, "has changed since it was locked")
			p.must(p.try(Request{Upgrade: true}))
		})
	}
}

func TestAMovedTagChangesNothing(t *testing.T) {
	p := newProject(t)
	publish := func(text string) {
		p.commit("motd.git", "v1", files{"meta/main.yml": "", "files/text": text})
		p.commit("many", "v1", files{"in/a/galaxy.yml": galaxyYAML("a", "1.0.0", ""), "in/a/text": text, "in/b/galaxy.yml": galaxyYAML("b", "2.0.0", "")})
	}
	check := func(r Request, want string) {
		t.Helper()
		p.install(r, "motd:v1 acme.a:1.0.0 acme.b:2.0.0")
		if got := p.read("roles/motd/files/text") + " " + p.read("ansible_collections/acme/a/text"); got != want {
			t.Errorf("the texts are %q, want %q", got, want)
		}
	}
	publish("old")
	p.require("roles: ['git+file://$DIR/motd.git,v1']\ncollections: [{name: 'file://$DIR/many#/in/', type: git, version: v1}]")
	check(Request{}, "old old")
	publish("new")
	check(Request{Force: true, KeepRepository: true}, "old old")
	p.contains(p.read("roles/motd/.git/config"), "motd.git")
	p.clear()
	check(Request{Locked: true}, "old old")
	check(Request{Upgrade: true, Only: []string{"acme.a"}}, "old new")
	check(Request{Upgrade: true}, "new new")
	p.must(os.RemoveAll(p.path("many")))
	p.must(os.RemoveAll(p.path("motd.git")))
	check(Request{}, "new new")
}

func TestWhatIsInstalledIsAdopted(t *testing.T) {
	p := newProject(t)
	p.publish("1.0.0")
	p.require(everything)
	const want = "acme.motd:1.0.0 acme.base:1.0.0 acme.db:1.0.0 acme.web:1.0.0"
	p.install(Request{}, want)
	pins := p.read("requirements.lock")
	p.publish("2.0.0")
	p.write("roles/acme.motd/meta/.galaxy_install_info", "install_date: today\nversion: 1.0.0\n")
	p.must(os.Remove(p.path("requirements.lock")))
	p.install(Request{}, want)
	if p.read("requirements.lock") != pins || !strings.Contains(p.said, "Nothing to do") {
		t.Errorf("the lock file differs, or something was installed:\n%s%s", p.said, p.read("requirements.lock"))
	}
	p.Close()
	p.must(os.Remove(p.path("requirements.lock")))
	p.must(p.try(Request{}))
	p.contains(p.said, "acme.motd is installed, but cannot be locked yet", "acme.web:1.0.0 is installed, but cannot")
}

func TestAReadOnlyCheckoutGetsNoLock(t *testing.T) {
	p := newProject(t)
	p.publish("1.0.0")
	p.require(everything)
	for _, wantRequests := range []bool{true, false} {
		before := p.Requests()
		r, err := p.request(Request{RolesDir: p.path("roles"), CollectionsDir: p.path("ansible_collections")})
		r.LockPath = p.path("unwritable/requirements.lock") // Not even root can write into a folder that is missing.
		p.must(err)
		p.must(Install(t.Context(), r))
		if strings.Contains(p.said, "Wrote") || strings.Contains(p.said, "warning") || p.Requests() > before != wantRequests {
			t.Errorf("after %d requests:\n%s", p.Requests()-before, p.said)
		}
	}
}

func TestALockThatCannotBeReadIsLeftAlone(t *testing.T) {
	p := newProject(t)
	p.require(everything)
	for text, want := range map[string]string{
		"version: 2\nnew: true\n":               "upgrade Playwarden",
		"version: 1\n<<<<<<< HEAD\nroles: []\n": "not a valid lock file",
		"":                                      "not a valid lock file",
		"version: 1\nroles: [{name: a, type: galaxy}]\n": "lacks a checksum",
	} {
		p.write("requirements.lock", text)
		p.refuse(Request{}, want)
	}
}
