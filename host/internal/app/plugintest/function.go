package plugintest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action/wasmplugin"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/secrets"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
)

// functionCase is for a filter, a test, a lookup or an inventory plugin.
type functionCase struct {
	titled
	Value  json.RawMessage   `json:"value"`
	Terms  []json.RawMessage `json:"terms"`
	Args   mapping           `json:"args"`
	Env    map[string]string `json:"env"`
	Files  files             `json:"files"`
	HTTP   []exchange        `json:"http"`
	Expect struct {
		Value    json.RawMessage `json:"value"`
		Secret   bool            `json:"secret"`
		Warnings []string        `json:"warnings"`
		Error    string          `json:"error"`
	} `json:"expect"`
}

func functionTrials(b *bench, p *abi.Plugin, path string) ([]trial, error) {
	cases, err := loadCases[functionCase](path, b.work)
	if err == nil && len(cases) == 0 {
		err = diag.Errorf(diag.In(path), "the %s %s has no cases", p.Kind, p.Name).
			WithHint("list them in this file, each as {name: TEXT, args: {...}, expect: {value: ...}}")
	}
	return asTrials(b, cases), err
}

func (c functionCase) mistake() error {
	if (c.Expect.Value == nil) == (c.Expect.Error == "") {
		return errors.New("a case must expect either a value or an error")
	}
	if slices.ContainsFunc(c.HTTP, func(e exchange) bool { return e.Runs != nil }) {
		return errors.New("only a module's case has several runs")
	}
	return c.Files.mistake()
}

func (c functionCase) run(ctx context.Context, b *bench, p *plugin.Plugin) error {
	call, err := c.call(p.Spec.Kind)
	if err != nil {
		return err
	}
	var warnings []string
	call.SearchPath, call.Warn = []string{b.work}, func(w diag.Warning) { warnings = append(warnings, w.Msg) }
	configuration, err := settings(b.scratch, c.Env, "")
	if err := cmp.Or(err, c.Files.write(b.work)); err != nil {
		return err
	}
	server, hidden := &standInServer{waiting: c.HTTP}, &secrets.Set{}
	functions := wasmplugin.New(wasmplugin.Options{Config: configuration, Files: b.project.Loader, Secrets: hidden, Send: server.send})
	got, err := functions.Run(ctx, p, call)
	if err := cmp.Or(server.surprise, expectError(err, c.Expect.Error), server.leftOver()); err != nil || c.Expect.Error != "" {
		return err
	}
	return errors.Join(expectValue(got, c.Expect.Value), c.expectSecret(got, hidden), expectWarnings(warnings, c.Expect.Warnings))
}

func (c functionCase) call(kind abi.Kind) (call wasmplugin.Call, err error) {
	pure := kind == abi.KindFilter || kind == abi.KindTest
	switch {
	case pure != (c.Value != nil):
		return call, errors.New("a case of a filter or a test needs the key value, and no other has it")
	case kind != abi.KindLookup && c.Terms != nil:
		return call, errors.New("only a lookup has terms")
	}
	// All of these were decoded from JSON.
	subject, _ := json.Marshal(append([]json.RawMessage{}, c.Terms...))
	args, _ := json.Marshal(c.Args)
	if pure {
		subject = c.Value
	}
	call.Value, err = wasmplugin.Decode(subject)
	decoded, argsErr := wasmplugin.Decode(args)
	call.Args, _ = decoded.(*value.Map)
	if err := cmp.Or(err, argsErr); err != nil {
		return call, fmt.Errorf("the case has %w", err)
	}
	return call, nil
}

// expectValue compares types and the order of keys too.
func expectValue(got any, wanted json.RawMessage) error {
	want, err := wasmplugin.Decode(wanted)
	if err != nil {
		return fmt.Errorf("the case has %w", err)
	}
	gotText, gotErr := wasmplugin.Encode(got)
	wantText, wantErr := wasmplugin.Encode(want)
	if err := cmp.Or(gotErr, wantErr); err != nil || bytes.Equal(gotText, wantText) {
		return err
	}
	return fmt.Errorf("the value is %s; want %s", gotText, wantText)
}

func (c functionCase) expectSecret(got any, hidden *secrets.Set) error {
	if masked := !value.Equal(hidden.RedactValue(got), got); c.Expect.Secret && !masked {
		return errors.New("the value is not masked; want a secret")
	}
	return nil
}

func expectWarnings(got, want []string) error {
	if !slices.EqualFunc(got, want, strings.Contains) {
		return fmt.Errorf("the warnings are %q; want %q", got, want)
	}
	return nil
}
