package plugintest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/app/engine"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/run/scheduler"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
)

// target is the one host of a module's cases. Its connection is local.
const target = "target"

type moduleCase struct {
	titled
	Args   mapping    `json:"args"`
	Facts  mapping    `json:"facts"`
	Files  files      `json:"files"`
	HTTP   []exchange `json:"http"`
	Exec   []command  `json:"exec"`
	Expect struct {
		Changed bool `json:"changed"`
		// ChangedAgain is for a module that changes something each time.
		ChangedAgain bool    `json:"changed_again"`
		Error        string  `json:"error"`
		Result       mapping `json:"result"`
		Files        files   `json:"files"`
	} `json:"expect"`
}

// outcome is how one run of a module went.
type outcome struct {
	status  abi.Status
	result  *value.Map
	failure error
	// touched lists the paths in the case's folder that it changed.
	touched []string
}

func (c moduleCase) mistake() error {
	return cmp.Or(c.Files.mistake(), c.Expect.Files.mistake(), newStandIns(c).mistake())
}

func (c moduleCase) run(ctx context.Context, b *bench, p *plugin.Plugin) error {
	if err := c.Files.write(b.work); err != nil {
		return err
	}
	standIns := newStandIns(c)
	// A fault of the first run is reported before one of check mode, which it would often cause.
	predicted := c.call(ctx, b, p, standIns, checkRun)
	if len(predicted.touched) > 0 {
		return fmt.Errorf("check mode: it changed %s", strings.Join(predicted.touched, ", "))
	}
	if err := c.judgeFirst(c.call(ctx, b, p, standIns, firstRun), b.work); err != nil {
		return fmt.Errorf("first run: %w", err)
	}
	if c.Expect.Error != "" {
		return standIns.leftOver()
	}
	if err := predicted.expect(c.Expect.Changed); err != nil && predicted.status != abi.StatusSkipped {
		return fmt.Errorf("check mode: %w", err)
	}
	if err := c.call(ctx, b, p, standIns, secondRun).expect(c.Expect.ChangedAgain); err != nil {
		return fmt.Errorf("second run: %w", err)
	}
	return standIns.leftOver()
}

func (c moduleCase) judgeFirst(o outcome, work string) error {
	err := expectError(o.failure, c.Expect.Error)
	if c.Expect.Error == "" {
		err = o.expect(c.Expect.Changed)
	}
	if err != nil {
		return err
	}
	return errors.Join(expectPart("result", o.result, c.Expect.Result.values()), c.Expect.Files.expect(work))
}

// expect checks a run that should succeed.
func (o outcome) expect(changed bool) error {
	switch said := o.status == abi.StatusChanged; {
	case o.failure != nil:
		return fmt.Errorf("it failed: %w", o.failure)
	case !said && len(o.touched) > 0:
		return fmt.Errorf("it reports no change, but changed %s", strings.Join(o.touched, ", "))
	case said != changed:
		return fmt.Errorf("changed is %t; want %t", said, changed)
	}
	return nil
}

// expectPart compares values. A mapping may have more keys than those wanted.
func expectPart(path string, got, want any) error {
	gotMap, _ := got.(*value.Map)
	wantMap, _ := want.(*value.Map)
	if gotMap == nil || wantMap == nil {
		if wantMap != nil && wantMap.Len() == 0 || value.Equal(got, want) && value.IsNumber(got) == value.IsNumber(want) {
			return nil
		}
		return fmt.Errorf("%s is %s; want %s", path, asJSON(got), asJSON(want))
	}
	var problems []error
	for key, item := range wantMap.Named() {
		problems = append(problems, expectPart(path+"."+key, gotMap.Value(key), item))
	}
	return errors.Join(problems...)
}

// call runs the module as the last task of a play, in diff mode.
func (c moduleCase) call(ctx context.Context, b *bench, p *plugin.Plugin, standIns *standIns, run string) outcome {
	standIns.run = run
	var last abi.Event
	before := takeSnapshot(b.work)
	b.project.Dir = b.work
	err := b.project.Cache.Delete(target)
	if err == nil {
		err = b.play(ctx, c.play(p), standIns, func(e abi.Event) {
			if e.Type == abi.EventResult {
				last = e
			}
		})
	}
	o := outcome{status: last.Status, failure: err, touched: before.changes(takeSnapshot(b.work))}
	parsed, _ := value.ParseJSON(last.Result) // There is none after an error.
	o.result, _ = parsed.(*value.Map)
	if err == nil && (o.status == abi.StatusFailed || o.status == abi.StatusUnreachable) {
		o.failure = errors.New(cmp.Or(last.Message, asJSON(o.result)))
		if msg, ok := o.result.Value("msg").(string); ok {
			o.failure = errors.New(msg)
		}
	}
	return o
}

func (c moduleCase) play(p *plugin.Plugin) *value.Map {
	tasks := value.NewList()
	if len(c.Facts) > 0 {
		facts := value.MapOf("cacheable", true)
		for name, fact := range c.Facts.values().Named() {
			facts.Set("ansible_"+name, fact)
		}
		tasks.Append(value.MapOf("ansible.builtin.set_fact", facts))
	}
	tasks.Append(value.MapOf("action", p.Name(), "args", c.Args.values()))
	return value.MapOf("hosts", target, "connection", "local", "gather_facts", false, "strategy", "ansible.builtin.linear", "tasks", tasks)
}

func (b *bench) play(ctx context.Context, play *value.Map, standIns *standIns, listen func(abi.Event)) error {
	run, err := b.project.NewRun(engine.RunOptions{
		Callback: "ansible.builtin.default", AdHoc: true, Listen: listen, Check: standIns.run == checkRun, Diff: true,
		Observers: []scheduler.Observer{standInObserver{standIns: standIns}},
	})
	if err == nil {
		err = run.LoadPlay(play)
	}
	if err == nil {
		_, err = run.Execute(ctx)
	}
	return err
}
