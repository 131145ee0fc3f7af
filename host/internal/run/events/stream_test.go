package events

import (
	"bytes"
	"context"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/app/pluginbuild"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox"
)

type env = map[string]string

// run is a stream with what it has printed.
type run struct {
	*Stream
	stdout, stderr bytes.Buffer
}

func options(t testing.TB, settings env) Options {
	t.Helper()
	c, err := config.Load(config.Options{Dir: t.TempDir(), Env: func(name string) (string, bool) {
		text, ok := settings[name]
		return text, ok
	}})
	if err != nil {
		t.Fatal(err)
	}
	registry := plugin.NewRegistry(plugin.Options{Limits: sandbox.Limits{Compute: 3 * time.Second}})
	t.Cleanup(registry.Close)
	return Options{Registry: registry, Config: c}
}

func open(t testing.TB, o Options) *run {
	t.Helper()
	r := new(run)
	o.Stdout, o.Stderr = &r.stdout, &r.stderr
	var err error
	if r.Stream, err = Open(t.Context(), o); err != nil {
		t.Fatal(err)
	}
	return r
}

func (r *run) finish(t testing.TB) (stdout, stderr string) {
	t.Helper()
	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
	return r.stdout.String(), r.stderr.String()
}

func (r *run) startTask() {
	r.Emit(Event{Event: abi.Event{Type: abi.EventPlayStart, Play: &abi.Play{Name: "play", Lockstep: true}}})
	r.Emit(Event{Event: abi.Event{Type: abi.EventTaskStart, TaskID: 1, Task: &abi.Task{Name: "task"}}})
}

func result(host string, status abi.Status, pairs ...any) Event {
	return Event{Event: abi.Event{Type: abi.EventResult, TaskID: 1, Host: host, Status: status}, Values: value.MapOf(pairs...)}
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

var probes = sync.OnceValues(func() ([]byte, error) {
	return pluginbuild.Compile(context.Background(), filepath.Join("testdata", "probes"))
})

// probeFolder returns a folder with the test's callbacks, and Python files that must not count.
func probeFolder(t *testing.T) string {
	t.Helper()
	wasm, err := probes()
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	for name, data := range map[string][]byte{"probes.wasm": wasm, "default.py": nil, "snake.py": nil} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// trusting returns options under which the test's callbacks have what they ask for.
func trusting(t *testing.T, settings env) Options {
	dir := probeFolder(t)
	settings["ANSIBLE_CALLBACK_PLUGINS"] = dir
	o := options(t, settings)
	o.Registry.Trust(filepath.Join(dir, "probes.wasm"))
	return o
}

func TestSecretsReachNobody(t *testing.T) {
	log := filepath.Join(t.TempDir(), "log")
	o := options(t, env{"ANSIBLE_LOG_PATH": log})
	var heard []string
	o.Listen = func(e abi.Event) { heard = append(heard, e.Message, e.Diff, string(e.Result)) }
	r := open(t, o)
	const quoted, key = `hunter"2\`, "hunter-line-one\nhunter-line-two\n"
	r.Secret(quoted)
	r.Secret(key)
	r.startTask()
	e := result("one", abi.StatusFailed, "msg", "a "+quoted, "deep", value.MapOf(quoted, value.NewList("hunter-line-two")),
		"warnings", value.NewList("about "+quoted))
	e.Type, e.Message, e.Label = abi.EventItem, "why: "+quoted, new(value.Repr(value.NewList(quoted)))
	r.Emit(e)
	e = result("one", abi.StatusChanged, "diff", value.MapOf("before", "", "after", key))
	e.ShowDiff = true
	r.Emit(e)
	e = result("one", abi.StatusFailed, "msg", "hunter unknown", "changed", true, "diff", value.MapOf("after", "hunter"))
	e.Type, e.NoLog, e.ShowDiff, e.Show, e.Message, e.Label = abi.EventItem, true, true, true, "site.yml:3:5: hunter", new("hunter")
	r.Emit(e)
	stdout, stderr := r.finish(t)
	logged, _ := os.ReadFile(log)
	// A program's keys stay as they are.
	const deepKey = `"deep":{"hunter\"2\\":`
	told := strings.Join(heard, "\n")
	wantAll(t, told, deepKey)
	if all := stdout + stderr + string(logged) + strings.ReplaceAll(told, deepKey, ""); strings.Contains(all, "hunter") {
		t.Errorf("a secret leaked:\n%s", all)
	}
	wantAll(t, stdout, `"msg": "a ********"`, "+********", "(item=(censored due to no_log))", "[ERROR]: site.yml:3:5: ")
	wantAll(t, stderr, "[WARNING]: about ********")
	wantAll(t, string(logged), "INFO| TASK [task]", "WARNING| [WARNING]: about", "ERROR| failed: [one]")
}

func TestTargetsCannotDriveTheTerminal(t *testing.T) {
	const hostile = "x\x1b[2J\u009b\r\x07\x9by\n"
	for _, settings := range []env{
		{}, {"ANSIBLE_STDOUT_CALLBACK": "minimal"}, {"ANSIBLE_STDOUT_CALLBACK": "oneline"}, {"ANSIBLE_CALLBACK_RESULT_FORMAT": "yaml"},
	} {
		r := open(t, options(t, settings))
		r.Emit(Event{Event: abi.Event{Type: abi.EventTaskStart, TaskID: 1, Task: &abi.Task{Name: hostile, Module: "ansible.builtin.shell"}}})
		e := result("one", abi.StatusFailed, "stdout", hostile, "rc", 1, hostile, math.NaN(), "warnings", value.NewList(hostile))
		e.Message = hostile
		r.Emit(e)
		stdout, stderr := r.finish(t)
		if all := stdout + stderr; strings.ContainsAny(all, "\x1b\u009b\r\x07") || strings.Contains(all, "\x9b") || !strings.Contains(stdout, "FAILED") {
			t.Errorf("%v: %q", settings, all)
		}
	}
}

func TestDefaultTakesOverFromABrokenPrinter(t *testing.T) {
	r := open(t, options(t, env{
		"ANSIBLE_CALLBACK_PLUGINS": probeFolder(t), "ANSIBLE_STDOUT_CALLBACK": "crasher", "ANSIBLE_CALLBACKS_ENABLED": "spinner,snake,nope",
	}))
	r.startTask()
	for _, host := range []string{"one", "two", "three"} {
		r.Emit(result(host, abi.StatusOK))
		r.Flush()
	}
	stdout, stderr := r.finish(t)
	if want := "crasher saw one\nok: [two]\nok: [three]\n"; stdout != want {
		t.Errorf("got %q, want %q", stdout, want)
	}
	wantAll(t, stderr, "callback crasher", "boom", "callback spinner", "snake.py is not Wasm", `no callback named "nope"`)
}

func TestSaveStaysUnderTheGivenPath(t *testing.T) {
	top := t.TempDir()
	folder := filepath.Join(top, "out")
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(top, filepath.Join(folder, "link")); err != nil {
		t.Fatal(err)
	}
	r := open(t, trusting(t, env{"RECORDER_FOLDER": folder}))
	r.startTask()
	for _, host := range []string{"dir/one", "../two", "link/three"} {
		r.Emit(result(host, abi.StatusFailed, "rc", 3, "stdout", "not subscribed to"))
	}
	stdout, stderr := r.finish(t)
	wantAll(t, stdout, "fatal: [dir/one]")
	wantAll(t, stderr, "refused unset dir/one", "refused folder ../two", "refused folder link/three")
	saved, _ := os.ReadFile(filepath.Join(folder, "dir", "one"))
	if entries, _ := os.ReadDir(top); string(saved) != `{"rc":3}` || len(entries) != 1 {
		t.Errorf("saved %q, and beside the folder: %v", saved, entries)
	}
}

func TestOpenRefusesWhatCannotPrint(t *testing.T) {
	for want, settings := range map[string]env{
		`did you mean "minimal"`: {"ANSIBLE_STDOUT_CALLBACK": "minmal"},
		"callbacks_enabled":      {"ANSIBLE_STDOUT_CALLBACK": "recorder", "ANSIBLE_CALLBACK_PLUGINS": probeFolder(t)},
		"result_format":          {"ANSIBLE_CALLBACK_RESULT_FORMAT": "xml"},
	} {
		_, err := Open(t.Context(), options(t, settings))
		wantAll(t, diag.Format(err), want)
	}
}

func BenchmarkResult(b *testing.B) {
	o := options(b, nil)
	o.Stdout = io.Discard
	s, err := Open(b.Context(), o)
	if err != nil {
		b.Fatal(err)
	}
	r := &run{Stream: s}
	r.startTask()
	r.Flush()
	e := result("web17.example.com", abi.StatusChanged, "changed", true, "stdout", "text")
	b.ResetTimer()
	for range b.N {
		r.Emit(e)
	}
	r.finish(b)
}

func BenchmarkOpen(b *testing.B) {
	for b.Loop() {
		r := open(b, options(b, nil))
		r.startTask()
		r.finish(b)
	}
}
