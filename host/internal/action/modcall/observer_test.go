package modcall

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
)

// dryRun lets a module look, answers its writes without doing them, and refuses programs.
type dryRun struct{ seen []string }

var errNoPrograms = errors.New("no programs")

func (d *dryRun) Observe(ctx context.Context, batch Batch, next Next) ([]abi.Reply, error) {
	return ops.InOrder(batch.Ops, func(first int) ([]abi.Reply, error) {
		info := ops.Inspect(batch.Ops[first])
		d.seen = append(d.seen, info.Name)
		switch info.Effect {
		case ops.Writes:
			return []abi.Reply{{Path: "would write " + info.Paths[0].Name}}, nil
		case ops.MayChange:
			return nil, errNoPrograms
		}
		return next(ctx, batch.Ops[first:first+1])
	})
}

func TestAnObserverSeesAnswersAndRefuses(t *testing.T) {
	b, observer := newBench(t, everything...), &dryRun{}
	b.Observers = []Observer{observer}
	b.write("old", "text")
	replies := b.replies(`"ops":[{"read":{"path":"old"}},{"mkdir":{"path":"new"}},
		{"hand_over":{"module":"puppet","args":{"ops":[{"remove":{"path":"old"}}]}}}]`)
	if string(replies[0].Data) != "text" || replies[1].Path != "would write new" || !slices.Equal(observer.seen, []string{"read", "mkdir", "hand_over", "remove"}) {
		t.Errorf("got %+v after %q", replies, observer.seen)
	}
	result, err := b.runner.Run(t.Context(), b.with(`"ops":[{"mkdir":{"path":"new"}},{"exec":{"argv":["touch","new"]}}]`))
	if !errors.Is(err, errNoPrograms) || result != nil {
		t.Errorf("got %s, %v", value.Repr(result), err)
	}
	b.wantAbsent("new")
	b.wantFile("old", "text")
}

func TestAStoppedModuleSaysWhetherItChangedSomething(t *testing.T) {
	for before, want := range map[string]bool{
		`{"write":{"path":"a"}}`:     true,
		`{"exec":{"argv":["true"]}}`: true,
		`{"hand_over":{"module":"puppet","args":{"ops":[{"mkdir":{"path":"a"}}]}}}`: true,

		`{"stat":{"path":"a"}}`:                     false,
		`{"try":true,"write":{"path":"no/a"}}`:      false,
		`{"mkdir":{"path":".","parents":true}}`:     false,
		`{"temp":{"dir":"."}}`:                      false,
		`{"exec":{"argv":["true"],"creates":"/*"}}`: false,
	} {
		b := newBench(t, everything...)
		result, err := b.runner.Run(t.Context(), b.with(`"ops":[`+before+`,{"read":{"handle":9}}]`))
		if err == nil || value.Truth(result.Value("changed")) != want {
			t.Errorf("%s gave %s, %v", before, value.Repr(result), err)
		}
	}
}

func TestAnInterruptedCallSaysWhatRunsOn(t *testing.T) {
	b := newBench(t, everything...)
	await := func(name string) {
		for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
			if _, err := os.Stat(filepath.Join(b.Dir, name)); err == nil {
				return
			}
		}
		t.Errorf("%s never appeared", name)
	}
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		await("begun")
	}()
	const script = "touch begun; until [ -e go ]; do sleep 0.05; done; echo; touch finished"
	result, err := b.runner.Run(ctx, b.with(`"ops":[{"exec":{"argv":["sh","-c","`+script+`"],"never_kill":true}}]`))
	if !errors.Is(err, context.Canceled) || !strings.Contains(err.Error(), "left running") || result.Value("changed") != true {
		t.Errorf("got %s, %v", value.Repr(result), err)
	}
	b.write("go", "")
	await("finished")
}

func TestAPluginsTextIsNeverRendered(t *testing.T) {
	const markup = `"e3sgNiAqIDcgfX0="` // {{ 6 * 7 }}
	for name, planting := range map[string]string{
		"written":  `"ops":[{"write":{"path":"t.j2","data":` + markup + `}}]`,
		"included": `"ops":[{"write":{"path":"part.j2","data":` + markup + `}}]`,
		"fetched":  `"dest":"t.j2","ops":[{"write":{"path":"x","data":` + markup + `}},{"fetch":{"path":"x","option":"dest","flat":true}}]`,
		"renamed":  `"ops":[{"write":{"path":"x","data":` + markup + `}},{"rename":{"from":"x","to":"t.j2"}}]`,
		"linked":   `"ops":[{"write":{"path":"x","data":` + markup + `}},{"link":{"path":"t.j2","target":"x"}}]`,
		"diverted": `"ops":[{"link":{"path":"here","target":"."}},{"write":{"path":"here/t.j2","data":` + markup + `}}]`,
		"handed":   `"ops":[{"hand_over":{"module":"puppet","args":{"ops":[{"write":{"path":"t.j2","data":` + markup + `}}]}}}]`,
	} {
		b := newBench(t, abi.CapRead, abi.CapWrite, abi.CapController)
		if name == "handed" { // The module that is handed over to has all of the puppet's capabilities.
			found, _ := registry.Find(abi.KindModule, "puppet")
			own := found.Spec.Capabilities
			found.Spec.Capabilities = b.Plugin.Spec.Capabilities
			defer func() { found.Spec.Capabilities = own }()
		}
		b.Templar = newTemplar(b)
		b.write("t.j2", "{% include 'part.j2' %}")
		b.write("part.j2", "{{ 1 }}")
		const render = `"src":"t.j2","ops":[{"render":{"option":"src"}}]`
		b.result(render)
		b.result(planting)
		_, err := b.runner.Run(t.Context(), b.with(render))
		if err == nil || !strings.Contains(err.Error(), "never rendered") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestWhatAPluginMayHaveWrittenEarlierIsNotRendered(t *testing.T) {
	b := newBench(t, everything...)
	b.Templar = newTemplar(b)
	b.write("saved/t.j2", "{{ 1 }}")
	_, err := b.runner.Run(t.Context(), b.with(`"dest":"saved/","src":"saved/t.j2","ops":[{"render":{"option":"src"}}]`))
	if err == nil || !strings.Contains(err.Error(), "never rendered") {
		t.Error(err)
	}
}

func TestAPluginsVariableFileHoldsOnlyData(t *testing.T) {
	b := newBench(t, abi.CapWrite)
	// The files hold "a: b" and "a: '{{ b }}'".
	b.result(`"ops":[{"write":{"path":"data.yml","data":"YTogYg=="}},{"write":{"path":"code.yml","data":"YTogJ3t7IGIgfX0n"}}]`)
	loader := b.runner.opts.Loader
	data, err := loader.LoadVars(filepath.Join(b.Dir, "data.yml"))
	if err != nil || data.Value("a") != "b" || loader.Wrote("b") {
		t.Errorf("got %s, %v", value.Repr(data), err)
	}
	if _, err := loader.LoadVars(filepath.Join(b.Dir, "code.yml")); err == nil || !strings.Contains(err.Error(), "never rendered") {
		t.Error(err)
	}
}

func newTemplar(b *bench) *templar.Templar {
	return templar.New(templar.Options{ReadFile: b.runner.opts.Loader.ReadTemplate}).For(templar.MapScope(value.NewMap(0)))
}
