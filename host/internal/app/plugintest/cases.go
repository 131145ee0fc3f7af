package plugintest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/app/pluginbuild"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/yaml"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
)

const (
	casesEnding = ".test.yml"
	// workWord stands for the case's folder, anywhere in a case.
	workWord = "$WORK"
)

// testCase is one entry of a file of cases.
type testCase interface {
	title() string
	// mistake says why the case makes no sense, if so.
	mistake() error
	run(ctx context.Context, b *bench, p *plugin.Plugin) error
}

type titled struct {
	Name string `json:"name"`
}

func (t titled) title() string { return t.Name }

// loadTrials returns a list for each plugin, or the problems of all files at once.
func (b *bench) loadTrials(plugins []abi.Plugin) ([][]trial, error) {
	if _, err := os.ReadDir(b.Cases); err != nil {
		return nil, diag.Errorf(diag.In(b.Cases), "cannot list this folder: %w", errors.Unwrap(err))
	}
	var problems diag.List
	var trials [][]trial
	var names []string
	for _, p := range plugins {
		name := fqcn.Last(p.Name) + casesEnding
		loaded, err := loaders[p.Kind](b, &p, filepath.Join(b.Cases, name))
		problems.Add(err)
		trials, names = append(trials, loaded), append(names, name)
	}
	present, _ := fs.Glob(os.DirFS(b.Cases), "*"+casesEnding)
	for _, name := range present {
		if !slices.Contains(names, name) {
			problems.Add(diag.Errorf(diag.In(filepath.Join(b.Cases, name)), "the manifest has no plugin that these cases are for").Suggest(name, names))
		}
	}
	return trials, problems.Err()
}

// loaders has, for each kind, the function that reads a plugin's cases and adds those that every plugin gets.
var loaders = map[abi.Kind]func(b *bench, p *abi.Plugin, path string) ([]trial, error){
	abi.KindModule: moduleTrials, abi.KindStrategy: strategyTrials, abi.KindCallback: callbackTrials,
	abi.KindFilter: functionTrials, abi.KindTest: functionTrials, abi.KindLookup: functionTrials, abi.KindInventory: functionTrials,
}

func strategyTrials(b *bench, p *abi.Plugin, path string) ([]trial, error) {
	cases, err := loadCases[strategyCase](path, b.work)
	return asTrials(b, append(cases, standardFleets(p, cases)...)), err
}

func callbackTrials(b *bench, _ *abi.Plugin, path string) ([]trial, error) {
	cases, err := loadCases[callbackCase](path, b.work)
	return asTrials(b, append(cases, standardRun(cases))), err
}

func moduleTrials(b *bench, p *abi.Plugin, path string) ([]trial, error) {
	cases, err := loadCases[moduleCase](path, b.work)
	if err == nil && len(cases) == 0 {
		err = diag.Errorf(diag.In(path), "the module %s has no cases", p.Name).
			WithHint("list them in this file, each as {name: TEXT, args: {...}, expect: {changed: true}}")
	}
	return asTrials(b, cases), err
}

func asTrials[C testCase](b *bench, cases []C) []trial {
	var trials []trial
	for i, c := range cases {
		trials = append(trials, trial{
			name: cmp.Or(c.title(), fmt.Sprint("case ", i+1)),
			run:  func(ctx context.Context, p *plugin.Plugin) error { return c.run(ctx, b, p) },
		})
	}
	return trials
}

// loadCases reads a file that may be missing.
func loadCases[C testCase](path, work string) ([]C, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, diag.Errorf(diag.In(path), "cannot read this file: %w", errors.Unwrap(err))
	}
	document, err := yaml.Parse(path, text, yaml.Options{DuplicateKeys: "error"})
	if err != nil || document == nil {
		return nil, err
	}
	list, ok := document.(*value.List)
	if !ok {
		return nil, diag.Errorf(diag.In(path), "this file must hold a list of cases")
	}
	entries, _ := value.Seq(list)
	cases := make([]C, len(entries))
	var problems diag.List
	for i, entry := range entries {
		pos := list.Pos(i).Or(diag.In(path))
		if err := pluginbuild.Decode("a case", placeWork(entry, work), pos, &cases[i]); err != nil {
			problems.Add(err)
		} else if err := cases[i].mistake(); err != nil {
			problems.Add(diag.At(pos, err))
		}
	}
	return cases, problems.Err()
}

// placeWork replaces workWord in all of a document's values. Mappings are changed in place, and so keep their positions.
func placeWork(document any, work string) any {
	switch v := document.(type) {
	case string:
		return strings.ReplaceAll(v, workWord, work)
	case *value.Map:
		for key, item := range v.Clone().All() {
			v.SetAt(key, placeWork(item, work), v.KeyPos(key), v.ValuePos(key))
		}
	case *value.List:
		placed := value.NewList()
		items, _ := value.Seq(v)
		for _, item := range items {
			placed.Append(placeWork(item, work))
		}
		return placed
	}
	return document
}

// mapping holds the values of a case's YAML mapping as JSON.
type mapping map[string]json.RawMessage

func (m mapping) values() *value.Map {
	text, _ := json.Marshal(m) // It was decoded from JSON.
	parsed, _ := value.ParseJSON(text)
	if values, ok := parsed.(*value.Map); ok {
		return values
	}
	return value.NewMap(0)
}

// expectError compares how a run ended with a part of the error that the case expects, or "" for none.
func expectError(got error, want string) error {
	switch {
	case want == "":
		return got
	case got == nil:
		return fmt.Errorf("it succeeded; want an error with %q", want)
	case !strings.Contains(got.Error(), want):
		return fmt.Errorf("the error is %q; want one with %q", got.Error(), want)
	}
	return nil
}

func asJSON(v any) string {
	text, err := value.AppendJSON(nil, v, value.JSONOptions{})
	if err != nil {
		return value.Repr(v)
	}
	return string(bytes.TrimSpace(text))
}
