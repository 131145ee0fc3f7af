package galaxy

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/host/internal/app/galaxy/layout"
	"github.com/playwarden/playwarden/internal/testing/testgalaxy"
)

func TestRangesAndConflicts(t *testing.T) {
	p := newProject(t)
	for _, version := range []string{"1.0.0", "1.5.0", "2.0.0", "3.0.0-rc.1"} {
		p.AddCollection("acme.base", version, nil)
	}
	p.AddCollection("acme.web", "1.0.0", nil, "acme.base", ">=1.0,!=1.5.0")
	p.AddCollection("acme.web", "2.0.0", nil, "acme.base", ">=2.0.0")
	p.AddCollection("acme.db", "1.0.0", nil, "acme.base", "<2.0.0")
	for text, want := range map[string]string{
		"[acme.base]": "acme.base:2.0.0",
		"[{name: acme.base, version: 3.0.0-rc.1}]":      "acme.base:3.0.0-rc.1",
		"[{name: acme.base, version: 1.5}]":             "acme.base:1.5.0",
		"[{name: acme.base, version: '>= 1.0.0, < 2'}]": "acme.base:1.5.0",
		"[acme.web, acme.db]":                           "acme.base:1.0.0 acme.db:1.0.0 acme.web:1.0.0",
		"[acme.base, acme.db]":                          "acme.base:1.5.0 acme.db:1.0.0",
	} {
		p.clear()
		p.must(os.RemoveAll(p.path("requirements.lock")))
		p.require("collections: " + text)
		p.install(Request{}, want)
	}
	p.require("collections: [{name: acme.web, version: 2.0.0}, acme.db]")
	p.refuse(Request{}, "no version of acme.base", "acme.web 2.0.0 needs >=2.0.0", "acme.db 1.0.0 needs <2.0.0")
	p.require("collections:\n- {name: acme.base, version: 2.0.0}\n- acme.db")
	p.refuse(Request{}, "requirements.yml:2:3 needs 2.0.0", "acme.db 1.0.0 needs <2.0.0")
	p.require("collections: [acme.none]")
	p.refuse(Request{}, "acme.none was not found on "+p.URL)
	p.clear()
	p.require("collections: [acme.base]")
	p.install(Request{Upgrade: true, Prereleases: true}, "acme.base:3.0.0-rc.1")
}

// Trying every combination of the twelve would take 3^12 steps.
func TestAConflictIsFoundPastUnrelatedChoices(t *testing.T) {
	p := newProject(t)
	text := "collections:\n"
	for i := range 12 {
		text += fmt.Sprintf("- acme.c%d\n", i)
		for _, version := range []string{"1.0.0", "2.0.0", "3.0.0"} {
			p.AddCollection(fmt.Sprint("acme.c", i), version, nil)
		}
	}
	p.AddCollection("acme.last", "1.0.0", nil, "acme.c0", "9.0.0")
	p.require(text + "- acme.last")
	p.refuse(Request{}, "acme.last 1.0.0 needs 9.0.0")
}

func TestRolesAndTheirDependencies(t *testing.T) {
	p := newProject(t)
	for _, version := range []string{"1.1", "1.10", "v1.9"} {
		p.AddRole("acme.base", version, nil)
	}
	p.AddRole("acme.extra", "1", files{"meta/main.yml": "dependencies: [acme.web]"})
	p.AddRole("acme.web", "1", files{
		"meta/main.yml":         "dependencies: [common, acme.web.inner, {role: acme.base, version: '1.1', port: 80}]",
		"meta/requirements.yml": "- acme.extra",
	})
	p.require("- acme.web")
	p.install(Request{}, "acme.base:1.1 acme.extra:1 acme.web:1")
	p.write("more.yml", "- {src: acme.base, version: 1.10}")
	p.require("- acme.web\n- include: $DIR/more.yml")
	p.install(Request{}, "acme.base:1.10 acme.extra:1 acme.web:1")
	p.contains(p.said, "more.yml:1:3 needs acme.base,1.10, which is used, and acme.web needs acme.base,1.1")
	p.require("- acme.web\n- {src: acme.base, version: '7'}")
	p.refuse(Request{}, "requirements.yml:2:3", "there are 1.1, v1.9, 1.10")
}

func TestEditsAreNeverLostWithoutForce(t *testing.T) {
	p := newProject(t)
	p.publish("1.0.0")
	p.publish("2.0.0")
	p.write("roles/acme.motd/meta/main.yml", "# mine")
	p.require("- acme.motd,1.0.0")
	p.refuse(Request{}, "was not installed from anywhere", "--force")
	p.install(Request{Force: true}, "acme.motd:1.0.0")
	p.write("roles/acme.motd/tasks/main.yml", "# mine")
	p.install(Request{}, "acme.motd:1.0.0")
	p.contains(p.said, "has been edited")
	p.refuse(Request{Locked: true}, "has been edited")
	p.require("- acme.motd,2.0.0")
	p.refuse(Request{}, "may have been edited")
	p.write("roles/acme.motd/meta/.galaxy_install_info", "version: 1.0.0\n")
	p.must(os.Remove(p.path("requirements.lock")))
	p.refuse(Request{}, "may have been edited")
	p.write("roles/acme.motd/tasks/main.yml", "# 1.0.0\n")
	p.install(Request{}, "acme.motd:2.0.0")

	p.require("collections: [{name: acme.base, version: 1.0.0}]")
	p.must(p.try(Request{}))
	p.write("ansible_collections/acme/base/README.md", "mine")
	p.must(p.try(Request{}))
	p.contains(p.said, "README.md has been edited")
	p.refuse(Request{Locked: true}, "README.md has been edited")
	p.require("collections: [acme.base]")
	p.refuse(Request{}, "README.md has been edited")
	p.must(p.try(Request{Force: true}))

	p.write("ansible_collections/acme/db/galaxy.yml", galaxyYAML("db", "0.1.0", ""))
	p.require("collections: [{name: acme.db, version: 1.0.0}]")
	p.refuse(Request{}, "working copy")
	p.require("collections: [$DIR/ansible_collections/acme/db]")
	p.must(p.try(Request{Force: true}))
	p.contains(p.read("ansible_collections/acme/db/galaxy.yml"), "0.1.0")
}

func TestFoldersAreFollowed(t *testing.T) {
	p := newProject(t)
	p.AddCollection("acme.base", "1.0.0", nil)
	p.write("src/web/galaxy.yml", galaxyYAML("web", "1.0.0", "dependencies: {acme.base: '*'}\nbuild_ignore: ['*.lo[!x]']"))
	p.write("src/web/deep/a.log", "x")
	p.write("motd/meta/main.yml", "")
	p.require("roles: [$DIR/motd]\ncollections: [{source: $DIR/src, type: subdirs}]")
	for _, text := range []string{"old", "new"} {
		p.write("src/web/text", text)
		p.write("motd/text", text)
		p.install(Request{Locked: text == "new"}, "motd: acme.base:1.0.0 acme.web:1.0.0")
		if got := p.read("roles/motd/text") + p.read("ansible_collections/acme/web/text") + p.read("ansible_collections/acme/web/deep/a.log"); got != text+text {
			t.Errorf("got %q", got)
		}
	}
	p.must(p.try(Request{}))
	p.contains(p.said, "Nothing to do")
}

func TestAFailedInstallChangesNothing(t *testing.T) {
	p := newProject(t)
	p.publish("1.0.0")
	p.require(everything)
	p.must(p.try(Request{}))
	p.publish("2.0.0")
	p.Before = func(w http.ResponseWriter, r *http.Request) bool {
		broken := strings.Contains(r.URL.Path, "acme-web-2")
		if broken {
			fmt.Fprint(w, "not that")
		}
		return broken
	}
	p.refuse(Request{Upgrade: true}, "acme.web:2.0.0", "the server says that it should have")
	if layout.Exists(p.path("ansible_collections/" + layout.StagingName)) {
		t.Error("the staging folder was left")
	}
	p.install(Request{Upgrade: true, IgnoreErrors: true}, "acme.motd:2.0.0 acme.base:2.0.0 acme.db:2.0.0 acme.web:1.0.0")

	// This fails only after the role has been swapped in.
	p.publish("3.0.0")
	p.AddCollection("other.one", "1.0.0", nil)
	p.write("ansible_collections/other", "a file")
	p.require("roles: [acme.motd]\ncollections: [acme.db, other.one]")
	p.refuse(Request{Upgrade: true}, "not a directory")
}

func TestAnArchiveStaysInItsFolder(t *testing.T) {
	p := newProject(t)
	for _, bad := range []files{
		{"../../../escaped": "x"}, {p.path("escaped"): "x"}, {"link": "-> " + p.dir}, {"link": "-> ../../..", "link/escaped": "x"},
		{"a/here": "-> ..", "up": "-> a/here/.."},
	} {
		p.write("c.tar.gz", string(testgalaxy.Collection("acme.bad", "1.0.0", bad, nil)))
		p.require("collections: [$DIR/c.tar.gz]")
		p.refuse(Request{}, "its folder")
		bad["meta/main.yml"] = ""
		p.write("r.tar.gz", string(testgalaxy.Tar(bad)))
		p.require("roles: [$DIR/r.tar.gz]")
		p.refuse(Request{}, "its folder")
	}
	p.write("c.tar.gz", string(testgalaxy.Collection("../...bad", "1.0.0", nil, nil)))
	p.require("collections: [$DIR/c.tar.gz]")
	p.refuse(Request{}, "cannot be a collection's name")
	p.AddRole("acme.bad", "1", files{"meta/main.yml": "dependencies: [{src: acme.bad, name: ../escaped}]"})
	p.require("roles: [acme.bad]")
	p.refuse(Request{}, `cannot be named "../escaped"`)
	if layout.Exists(p.path("escaped")) {
		t.Error("a file escaped")
	}
}

func TestBadRequirements(t *testing.T) {
	p := newProject(t)
	for text, want := range map[string]string{
		"":                            "has no requirements",
		"colections: []":              `did you mean "collections"?`,
		"roles: acme.motd":            "requirements.yml:1:1: a list is needed",
		"roles: [{version: '1'}]":     "needs a name or a src",
		"roles: ['a,b,c,d']":          "too many commas",
		"collections: [web]":          `"web" is not a collection's name`,
		"roles: [{src: x, scm: svn}]": `cannot come from "svn"`,
		"collections: [{name: a.b, version: '~=1.0'}]":   "neither a version",
		"collections: [{name: a.b, type: pypi}]":         `cannot have the type "pypi"`,
		"roles: [{src: 'git+$DIR', version: --version}]": "cannot be a branch",
	} {
		p.require(text)
		p.refuse(Request{}, want)
	}
}

func TestDownloadInstallsOffline(t *testing.T) {
	p := newProject(t)
	p.publish("1.0.0")
	p.require("collections: [acme.web]")
	r, err := p.request(Request{})
	p.must(err)
	if err := Download(t.Context(), r, p.dir); err == nil {
		t.Error("the project's own requirements.yml was replaced")
	}
	p.must(Download(t.Context(), r, p.path("out")))
	p.Close()
	p.require(strings.ReplaceAll(p.read("out/requirements.yml"), "name: ", "name: $DIR/out/"))
	p.install(Request{Offline: true}, "acme.base:1.0.0 acme.web:1.0.0")
}
