// Package plugintest runs the cases that a plugin's author has written, for `playwarden plugin test`.
package plugintest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/app/engine"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/format/vault"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/manifest"
	"github.com/playwarden/playwarden/internal/printable"
)

// Options say what to test.
type Options struct {
	// File is the Wasm file, and Cases the folder with a NAME.test.yml for each of its plugins.
	File, Cases string
	// Report gets a line for each case.
	Report io.Writer
	Log    hclog.Logger
}

// trial is a case that is ready to run.
type trial struct {
	name string
	run  func(ctx context.Context, p *plugin.Plugin) error
}

// bench is what the trials of one file share.
type bench struct {
	Options
	project *engine.Project
	// scratch holds the bench's own files, and work is the folder that each case finds empty.
	scratch, work string
}

// Run runs all cases, and fails if any does. The plugins get the capabilities that they ask for.
//
// It changes the process's working folder until it returns, so that a module's relative paths stay in its case's folder.
func Run(ctx context.Context, o Options) error {
	content, m, err := manifest.Open(o.File)
	if err != nil {
		return diag.At(diag.In(o.File), err)
	}
	scratch, err := os.MkdirTemp("", "playwarden-test-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if scratch, err = filepath.Abs(scratch); err != nil {
		return err
	}
	b := &bench{Options: o, scratch: scratch, work: filepath.Join(scratch, "work")}
	trials, err := b.loadTrials(m.Plugins)
	if err != nil {
		return err
	}
	if err := b.open(content, m.Plugins); err != nil {
		return err
	}
	defer b.project.Close()
	if origin, err := os.Getwd(); err == nil {
		defer func() { _ = os.Chdir(origin) }() // Nothing that follows depends on it.
	}
	return b.runAll(ctx, m.Plugins, trials)
}

// open makes a project that has the file's plugins, and none of the user's settings.
func (b *bench) open(content []byte, plugins []abi.Plugin) error {
	folder := filepath.Join(b.scratch, "plugins")
	file := filepath.Join(folder, "tested.wasm")
	if err := errors.Join(os.Mkdir(folder, 0o700), os.WriteFile(file, content, 0o600)); err != nil {
		return err
	}
	c, err := settings(b.scratch, map[string]string{"ANSIBLE_HOME": b.scratch}, "")
	if err != nil {
		return err
	}
	b.project, err = engine.Open(engine.ProjectOptions{
		Config: c, Keyring: &vault.Keyring{}, Reporter: engine.NewReporter(io.Discard), Log: b.Log, Sources: []string{target + ","},
	})
	if err != nil {
		return err
	}
	b.project.Registry.Trust(file)
	for _, p := range plugins {
		if err := b.project.Registry.AddDir(p.Kind, folder, ""); err != nil {
			b.project.Close()
			return err
		}
	}
	return nil
}

// settings returns a configuration that holds only these variables, and this text as the ansible.cfg in dir.
func settings(dir string, env map[string]string, text string) (*config.Config, error) {
	file := filepath.Join(dir, "ansible.cfg")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		return nil, err
	}
	return config.Load(config.Options{Dir: dir, File: file, Warn: func(diag.Warning) {}, Env: func(name string) (string, bool) {
		text, ok := env[name]
		return text, ok
	}})
}

// runAll runs the trials, which have a list for each plugin.
func (b *bench) runAll(ctx context.Context, plugins []abi.Plugin, trials [][]trial) error {
	total, failed := 0, 0
	for i, spec := range plugins {
		p, found := b.project.Registry.Find(spec.Kind, spec.Name)
		if !found || p.Builtin {
			return diag.Errorf(diag.In(b.File), "no playbook could use the %s %s, since that name means a built-in one", spec.Kind, spec.Name)
		}
		for _, t := range trials[i] {
			if err := b.emptyWork(); err != nil {
				return err
			}
			err := t.run(ctx, p)
			if ctx.Err() != nil {
				return ctx.Err()
			}
			if total++; err == nil {
				fmt.Fprintf(b.Report, "ok    %s: %s\n", spec.Name, t.name)
				continue
			}
			failed++
			why := strings.ReplaceAll(printable.Text(strings.TrimSpace(diag.Format(err))), "\n", "\n      ")
			fmt.Fprintf(b.Report, "FAIL  %s: %s\n      %s\n", spec.Name, t.name, why)
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d cases failed", failed, total)
	}
	_, err := fmt.Fprintf(b.Report, "%d of %d cases passed\n", total, total)
	return err
}

func (b *bench) emptyWork() error {
	return errors.Join(os.RemoveAll(b.work), os.Mkdir(b.work, 0o700), os.Chdir(b.work))
}
