package pluginbuild_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/host/internal/app/pluginbuild"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/internal/testing/testneed"
)

func write(t *testing.T, root string, files map[string]string) string {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestIncludedOptionsKeepTheirPlace(t *testing.T) {
	m, err := pluginbuild.LoadManifest(write(t, t.TempDir(), map[string]string{
		"a.plugin.yml":     "{name: a, kind: module, options: [{name: first}, {include: shared/outer.yml}, {name: last}]}",
		"shared/outer.yml": "[{name: outer}, {include: inner.yml}]",
		"shared/inner.yml": "[{name: inner}]",
	}))
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, o := range m.Plugins[0].Options {
		names = append(names, o.Name)
	}
	if want := []string{"first", "outer", "inner", "last"}; !slices.Equal(names, want) {
		t.Errorf("got %v, want %v", names, want)
	}
}

func TestMistakesInAManifest(t *testing.T) {
	const module = "name: a\nkind: module\n"
	for text, want := range map[string]string{
		"":                                       "is not a kind",
		"[a]":                                    "expected a mapping",
		"name: a.b\nkind: module":                `the name "a.b"`,
		"name: b\nkind: module":                  "also describes the module b",
		"name: a\nkind: become":                  `"become" is not a kind`,
		module + "brief: x":                      `a.plugin.yml:3:1: a manifest has no key "brief"`,
		module + "options: [{name: x, typ: a}]":  `did you mean "type"?`,
		module + "summary: yes":                  "a.plugin.yml:3:10: expected text",
		module + "capabilities: [root]":          `"root" is not a capability`,
		module + "module: {free_form: cmd}":      `free_form names "cmd"`,
		module + "strategy: {lockstep: true}":    "does not apply to a module",
		module + "required_one_of: [[x]]":        `required_one_of names "x"`,
		module + "options: [{include: no.yml}]":  "cannot read",
		module + "options: [{include: own.yml}]": "in a circle",

		module + "options: [{name: x}, {name: z, aliases: [x]}]":  `two options answer to "x"`,
		module + "options: [{name: x, type: string}]":             `"string" is not a type`,
		module + "options: [{name: x, type: int, default: many}]": "the default of the option x",
		module + "options: [{name: x, choices: [a], default: b}]": "the default of the option x",
		module + "options: [{name: x, controller: {}}]":           "takes the capability controller",
		"name: a\nkind: strategy\noptions: [{name: password}]":    "must start with a_",
		"name: a\nkind: callback\ncapabilities: [execute]":        "cannot have the capability execute",
	} {
		_, err := pluginbuild.LoadManifest(write(t, t.TempDir(), map[string]string{
			"a.plugin.yml": text, "b.plugin.yml": "{name: b, kind: module}", "own.yml": "[{include: own.yml}]",
		}))
		if err == nil || !strings.Contains(diag.Format(err), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

const generated = "host/internal/wasm/builtin/generated/"

// repository has one plugin, and no agent.
var repository = map[string]string{
	"go.mod":                             "module example.test/repo\n\ngo 1.26\n",
	generated + "README.md":              "kept",
	"used/used.go":                       "package used\n",
	"unused/unused.go":                   "package unused\n",
	"plugins/modules/one/one.plugin.yml": "{name: one, kind: module}",
	"plugins/modules/one/main.go": `package main

import _ "example.test/repo/used"

//go:wasmexport playwarden_module_v1
func entry(uint32) {}

func main() {}
`,
}

func TestGenerate(t *testing.T) {
	testneed.Program(t, "go")
	wasm, manifest := []string{"plugins.zip"}, []string{"modules-one.wasm"}
	both := slices.Concat(manifest, wasm)
	generate := func(root string, want []string) string {
		t.Helper()
		if built, err := pluginbuild.Generate(t.Context(), root); err != nil || !slices.Equal(built, want) {
			t.Fatalf("built %v, %v; want %v", built, err, want)
		}
		index, _ := os.ReadFile(filepath.Join(root, generated, "index.json"))
		return string(index)
	}
	root := write(t, t.TempDir(), repository)
	index := generate(root, both)
	if generate(write(t, t.TempDir(), repository), both) != index {
		t.Error("another clone got other bytes")
	}

	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"unused/unused.go":                    {"package unused // changed\n", nil},
		"used/used_test.go":                   {"package used\n", nil},
		"used/used.go":                        {"package used // changed\n", wasm},
		"plugins/modules/one/one.plugin.yml":  {"{name: one, kind: module, summary: changed}", both},
		"plugins/profile.txt":                 {"used by one\n\tmain.entry\n", wasm},
		generated + manifest[0] + ".manifest": {"damaged", manifest},
		generated + wasm[0]:                   {"damaged", wasm},
		generated + "gone.wasm":               {"", []string{"gone.wasm"}},
	} {
		clone := t.TempDir()
		if err := os.CopyFS(clone, os.DirFS(root)); err != nil {
			t.Fatal(err)
		}
		if stale, err := pluginbuild.Stale(t.Context(), write(t, clone, map[string]string{name: c.text})); err != nil || !slices.Equal(stale.Changed, c.want) {
			t.Errorf("after a change to %s, %v are stale (%v); want %v", name, stale, err, c.want)
		}
	}

	// Only a newer Go builds a binary again, so that nobody takes a security fix out by accident.
	for toolchain, want := range map[string][]string{"go1.25.1": wasm, "go1.99.0": nil} {
		other := regexp.MustCompile(`"toolchain": ".*"`).ReplaceAllString(index, `"toolchain": "`+toolchain+`"`)
		stale, err := pluginbuild.Stale(t.Context(), write(t, root, map[string]string{generated + "index.json": other}))
		if err != nil || stale.Changed != nil || !slices.Equal(stale.OlderGo, want) {
			t.Errorf("built by %s: got %+v, %v; want %v", toolchain, stale, err, want)
		}
		generate(root, want)
	}

	generate(write(t, root, map[string]string{generated + "gone.wasm": ""}), nil)
	if left, _ := filepath.Glob(filepath.Join(root, generated, "*")); len(left) != 4 {
		t.Errorf("want the README, the index, the code and its manifest, but found %v", left)
	}
}
