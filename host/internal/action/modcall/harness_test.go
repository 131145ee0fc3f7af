package modcall

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/app/pluginbuild"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/datafile"
	"github.com/playwarden/playwarden/host/internal/format/vault"
	"github.com/playwarden/playwarden/host/internal/target/conn"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
)

const vaultPassword = "sesame"

// registry holds the module in testdata/puppet.
var registry *plugin.Registry

func TestMain(m *testing.M) {
	if err := runWithPuppet(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runWithPuppet(m *testing.M) error {
	dir, err := os.MkdirTemp("", "puppet")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	wasm, err := pluginbuild.Compile(context.Background(), "testdata/puppet")
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, "puppet.wasm"), wasm, 0o600); err != nil {
		return err
	}
	registry = plugin.NewRegistry(plugin.Options{CacheDir: filepath.Join(dir, "cache")})
	defer registry.Close()
	if err := registry.AddDir(abi.KindModule, dir, ""); err != nil {
		return err
	}
	registry.Trust(filepath.Join(dir, "puppet.wasm"))
	m.Run()
	return nil
}

// bench is a call of the puppet on a local target, whose folder is also the playbook's.
type bench struct {
	*testing.T
	Call
	runner  *Runner
	secrets []string
}

func newBench(t *testing.T, capabilities ...abi.Capability) *bench {
	found, _ := registry.Find(abi.KindModule, "puppet")
	puppet, spec := *found, *found.Spec
	puppet.Spec, spec.Capabilities = &spec, capabilities
	b := &bench{T: t, Call: Call{Plugin: &puppet, Host: "web1", Dir: t.TempDir()}}
	pool := conn.NewPool(conn.Options{})
	t.Cleanup(pool.Close)
	target, err := pool.Target(conn.Keywords{Connection: "local", Dir: b.Dir}, func(string) (any, bool, error) { return nil, false, nil })
	b.check(err)
	b.Target, b.SearchPath = target, []string{b.Dir}
	keyring := new(vault.Keyring)
	keyring.Add("", []byte(vaultPassword))
	b.runner = New(Options{Registry: registry, Loader: datafile.NewLoader(keyring, nil),
		Secret: func(text string) { b.secrets = append(b.secrets, text) }})
	return b
}

func (b *bench) check(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// with returns the call with arguments that are JSON without its outer braces.
func (b *bench) with(args string) *Call {
	b.Helper()
	parsed, err := value.ParseJSON([]byte("{" + args + "}"))
	b.check(err)
	b.Args = parsed.(*value.Map)
	return &b.Call
}

func (b *bench) result(args string) *value.Map {
	b.Helper()
	result, err := b.runner.Run(b.Context(), b.with(args))
	b.check(err)
	return result
}

func (b *bench) replies(args string) (replies []abi.Reply) {
	b.Helper()
	result, err := b.runner.Run(b.Context(), b.with(args))
	encoded, answered := result.Value("replies").(string)
	if !answered { // A fault of the controller comes as an error beside the result.
		b.Fatalf("%s gave %s, %v", args, value.Repr(result), err)
	}
	b.check(json.Unmarshal([]byte(encoded), &replies))
	return replies
}

func (b *bench) wantError(args, want string) {
	b.Helper()
	result, err := b.runner.Run(b.Context(), b.with(args))
	if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "puppet") {
		b.Errorf("%s gave %s, %v; want an error that names the module and says %s", args, value.Repr(result), err, want)
	}
}

func (b *bench) write(name, content string) {
	b.Helper()
	path := filepath.Join(b.Dir, name)
	b.check(os.MkdirAll(filepath.Dir(path), 0o700))
	b.check(os.WriteFile(path, []byte(content), 0o600))
}

func (b *bench) wantFile(name, want string) {
	b.Helper()
	if got, err := os.ReadFile(filepath.Join(b.Dir, name)); err != nil || string(got) != want {
		b.Errorf("%s holds %q, %v; want %q", name, got, err, want)
	}
}

func (b *bench) wantAbsent(name string) {
	b.Helper()
	if _, err := os.Lstat(filepath.Join(b.Dir, name)); err == nil {
		b.Errorf("%s exists", name)
	}
}

var everything = []abi.Capability{abi.CapRead, abi.CapWrite, abi.CapExecute, abi.CapController}
