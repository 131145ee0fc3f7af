package pluginbuild

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
)

const rustTarget = "wasm32-unknown-unknown"

const (
	rustPrinting = "put `#[macro_use] extern crate playwarden;` at the top of src/lib.rs, which sends println!, eprintln! and dbg! " +
		"to the log, or call playwarden::debug"
	rustClock = "call playwarden::now"
)

// rustGaps are the functions of Rust's standard library that compile for the target, and there do nothing or panic.
var rustGaps = []struct{ module, function, problem, instead string }{
	{"io", "_print", "print! and println! of the standard library print nothing", rustPrinting},
	{"io", "_eprint", "eprint!, eprintln! and dbg! of the standard library print nothing", rustPrinting},
	{"io", "stdout", "std::io::stdout prints nothing", rustPrinting},
	{"io", "stderr", "std::io::stderr prints nothing", rustPrinting},
	{"time", "SystemTime::now", "SystemTime::now panics", rustClock},
	{"time", "SystemTime::elapsed", "SystemTime::elapsed panics", rustClock},
	{"time", "Instant::now", "Instant::now panics", rustClock},
	{"thread", "sleep", "std::thread::sleep panics", "call the method sleep of the SDK's Call"},
}

func compileRust(ctx context.Context, dir string) ([]byte, error) {
	cargo := tool{
		program: "cargo", lacks: []string{"target may not be installed"},
		install: "install Rust from https://rustup.rs, then run: rustup target add " + rustTarget,
	}
	args := []string{"build", "--quiet", "--release", "--target", rustTarget, "--message-format=json-render-diagnostics"}
	if _, err := os.Stat(filepath.Join(dir, "src", "lib.rs")); err == nil {
		// Only one crate can be given the compiler's own flags.
		args[0] = "rustc"
		args = append(args, "--lib", "--", "--emit=mir")
	}
	messages, err := cargo.run(ctx, dir, args...)
	if err != nil {
		return nil, err
	}
	// Cargo reports a crate after all that it depends on.
	var built string
	for line := range bytes.Lines(messages) {
		var artifact struct{ Filenames []string }
		_ = json.Unmarshal(line, &artifact) // A build script may print other lines.
		for _, name := range artifact.Filenames {
			if filepath.Ext(name) == ".wasm" {
				built = name
			}
		}
	}
	if built == "" {
		return nil, diag.Errorf(diag.In(filepath.Join(dir, "Cargo.toml")), "cargo made no Wasm file").
			WithHint(`under [lib], set crate-type = ["cdylib"]`)
	}
	mir, _ := os.ReadFile(filepath.Join(filepath.Dir(built), "deps", strings.TrimSuffix(filepath.Base(built), "wasm")+"mir")) // A workspace has none.
	if err := checkRustGaps(dir, mir); err != nil {
		return nil, err
	}
	return os.ReadFile(built)
}

// checkRustGaps refuses a crate that calls one of rustGaps. It reads the compiler's listing of the author's own crate,
// since a library may well hold such a call that is never reached, and the linked file keeps no names.
func checkRustGaps(dir string, mir []byte) error {
	var problems diag.List
	for _, gap := range rustGaps {
		// The listing drops a path wherever the name is clear without it, which may also be so for one of the crate's own.
		path := "std::" + gap.module + "::"
		name := gap.function[strings.LastIndexByte(gap.function, ':')+1:]
		if !regexp.MustCompile(`(?m)^fn (.*::)?` + name + `\(`).Match(mir) {
			path = "(" + path + ")?"
		}
		if regexp.MustCompile(`(?m)^\s+\S+ = ` + path + gap.function + `\(`).Match(mir) {
			problems.Add(diag.Errorf(diag.In(dir), "%s in a plugin", gap.problem).WithHint("%s%s", gap.instead, newerSDK))
		}
	}
	return problems.Err()
}
