package plugin_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmtest"
)

// withManifest returns a module that outputs "hi".
func withManifest(manifest string) string {
	file := wasmtest.Plugin(wasmtest.Const(0, 2), wasmtest.Call(wasmtest.Output))
	file.Data = "hi"
	return string(wasmfile.AppendCustom(file.Bytes(), abi.ManifestSection, []byte(manifest)))
}

func module(name string) string {
	return withManifest(fmt.Sprintf(`{"abi": 1, "later": 0, "plugins": [{"name": %q, "kind": "module", "capabilities": ["read"]}]}`, name))
}

type fixture struct {
	*plugin.Registry
	root     string
	warnings []string
}

func newFixture(t *testing.T, files map[string]string) *fixture {
	f := &fixture{root: t.TempDir()}
	for name, content := range files {
		path := filepath.Join(f.root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	f.Registry = plugin.NewRegistry(plugin.Options{CacheDir: t.TempDir(), Warn: func(w diag.Warning) { f.warnings = append(f.warnings, w.String()) }})
	t.Cleanup(f.Close)
	return f
}

// where tells what a module's name leads to.
func (f *fixture) where(name string) string {
	path, ok := f.Foreign(abi.KindModule, name)
	if p, found := f.Find(abi.KindModule, name); found && !ok {
		if p.Builtin {
			return "built-in " + p.Name()
		}
		path = p.Path
	}
	return strings.TrimPrefix(path, f.root+"/")
}

func TestWhatANameMeans(t *testing.T) {
	f := newFixture(t, map[string]string{
		"first/a.wasm": module("mine"), "first/mine.py": "", "first/ping.wasm": module("ping"), "first/built/x.wasm": module("acme.tools.deep"),
		"first/shell.py": "", "first/_old.py": "", "first/script": "", "first/README.md": "", "first/tests/raw.py": "",
		"second/b.wasm": module("mine"), "second/claim.wasm": module("ansible.builtin.claimed"),
		"collection/c.wasm": module("command"), "collection/group/python.py": "",
	})
	for _, folder := range [][2]string{{"first"}, {"second"}, {"first"}, {"missing"}, {"first/script"}, {"collection", "acme.web"}} {
		if err := f.AddDir(abi.KindModule, filepath.Join(f.root, folder[0]), folder[1]); err != nil {
			t.Fatal(err)
		}
	}
	for name, want := range map[string]string{
		"mine": "first/a.wasm", "ansible.legacy.mine": "first/a.wasm", "ansible.builtin.mine": "", "a": "",
		"ping": "first/ping.wasm", "ansible.legacy.ping": "first/ping.wasm", "ansible.builtin.ping": "built-in ansible.builtin.ping",
		"deep": "first/built/x.wasm", "acme.tools.deep": "first/built/x.wasm", "other.tools.deep": "", "ansible.builtin.claimed": "",
		"shell": "first/shell.py", "ansible.builtin.shell": "built-in ansible.builtin.shell", "raw": "built-in ansible.builtin.raw",
		"old": "first/_old.py", "script": "first/script", "README": "", "linear": "",
		"command": "built-in ansible.builtin.command", "ansible.legacy.command": "built-in ansible.builtin.command",
		"acme.web.command": "collection/c.wasm", "acme.web.group.python": "collection/group/python.py",
	} {
		if got := f.where(name); got != want {
			t.Errorf("%s means %q, want %q", name, got, want)
		}
	}
	if len(f.warnings) != 1 || !strings.HasSuffix(f.warnings[0], "ping.wasm: this file takes the place of the built-in module ping") {
		t.Errorf("warnings: %q", f.warnings)
	}

	p, _ := f.Find(abi.KindModule, "mine")
	if p.Allowed(abi.CapRead) {
		t.Error("a plugin that is in no lock file has a capability")
	}
	if f.Trust(p.Path); !p.Allowed(abi.CapRead) || p.Allowed(abi.CapWrite) {
		t.Error("the plugin does not have just what its manifest asks for")
	}
	inst, err := p.Start(t.Context(), sandbox.Imports{})
	if err != nil {
		t.Fatal(err)
	}
	defer inst.Close()
	if output, err := inst.Call(t.Context(), nil); string(output) != "hi" {
		t.Errorf("got %q, %v", output, err)
	}
}

func TestUnfitFilesAreNamed(t *testing.T) {
	for content, want := range map[string]string{
		"":                                      "not a core WebAssembly module",
		module("cut")[:200]:                     "ends too early",
		string(wasmtest.Plugin().Bytes()):       "no section playwarden.manifest",
		withManifest(`{"abi": 1`):               "malformed",
		withManifest(`{"abi": 1}`):              "lists no plugin",
		withManifest(`{"abi": 2, "plugins":1}`): "plugin ABI 2",
		module("../up"):                         "the name",
		withManifest(`{"abi": 1, "plugins": [{"name": "x", "kind": "strategy"}]}`): "it is not a strategy",
	} {
		f := newFixture(t, map[string]string{"bad.wasm": content, "good.wasm": module("good")})
		err := f.AddDir(abi.KindModule, f.root, "")
		if err == nil || !strings.Contains(err.Error(), "bad.wasm: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if f.where("good") != "good.wasm" {
			t.Errorf("%s: the sound file was left out", want)
		}
		if err := f.AddDir(abi.KindCallback, f.root, ""); err != nil || !strings.Contains(strings.Join(f.warnings, "\n"), want) {
			t.Errorf("among callbacks: got %v and %q, want only a warning", err, f.warnings)
		}
	}
}

func TestBuiltinStrategiesAnswerToMitogensNames(t *testing.T) {
	f := newFixture(t, nil)
	for alias, name := range map[string]string{"mitogen": "linear", "mitogen_linear": "linear", "mitogen_free": "free", "mitogen_host_pinned": "host_pinned"} {
		if p, ok := f.Find(abi.KindStrategy, alias); !ok || p.Name() != "ansible.builtin."+name {
			t.Errorf("%s is not %s", alias, name)
		}
	}
}
