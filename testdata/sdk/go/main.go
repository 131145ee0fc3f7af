package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/callback"
	"github.com/playwarden/playwarden/sdk/function"
	"github.com/playwarden/playwarden/sdk/module"
	"github.com/playwarden/playwarden/sdk/strategy"
)

var calls int

func probe(c *module.Call, a struct {
	Value json.RawMessage
	Text  string
	Count int64
	Ratio float64
	Flag  bool
}) (*module.Result, error) {
	var family string
	c.Fact("os_family", &family)
	calls++
	r := module.NewResult().Set("value", a.Value).Set("text", a.Text).Set("bytes", len(a.Text)).Set("next", a.Count+1)
	r.Set("half", a.Ratio/2).Set("not_flag", !a.Flag).Set("family", family).Set("check", c.Check).Set("diffing", c.Diff).Set("calls", calls)
	r.Facts.Set("probed", true)
	r.Warn("first")
	r.Warn("second")
	return r, nil
}

func move(c *module.Call, a struct{ Src, Dest string }) (*module.Result, error) {
	data, err := c.ReadFile(a.Src)
	if module.Is(err, abi.CodeNotFound) {
		file, err := c.Stat(a.Dest)
		if err == nil && file.Type == abi.Absent {
			err = errors.New("neither file is there")
		}
		return nil, err
	}
	r := &module.Result{Changed: true, Diffs: []module.Diff{{Before: a.Src, After: a.Dest}}}
	if err != nil || c.Check {
		return r, err
	}
	if err := c.WriteFile(a.Dest, data, abi.Attrs{Mode: new(uint32(0o640))}); err != nil {
		return nil, err
	}
	file, err := c.Stat(a.Dest)
	if err != nil {
		return nil, err
	}
	return r.Set("mode", file.Mode).Set("size", file.Size), c.Remove(a.Src)
}

func run(c *module.Call, a struct{ Argv []string }) (*module.Result, error) {
	exit, err := c.Run(a.Argv...)
	if err != nil {
		return nil, err
	}
	if exit.Code != 0 {
		err = errors.New("the program failed")
	}
	return module.NewResult().Set("code", exit.Code).Set("out", string(exit.Stdout)).Set("err", string(exit.Stderr)), err
}

func batch(c *module.Call, _ struct{}) (*module.Result, error) {
	read := func(path string) abi.Op { return abi.Op{Read: &abi.Read{Path: path}} }
	b := c.Batch()
	replies := []*abi.Reply{b.Try(read("first")), b.Add(read("second")), b.Add(read("third"))}
	_ = b.Send() // Each reply has its own error.
	codes := make([]abi.Code, len(replies))
	for i, reply := range replies {
		if reply.Error != nil {
			codes[i] = reply.Error.Code
		}
	}
	return module.NewResult().Set("codes", codes), nil
}

func waves(b *strategy.Batch) {
	if b.Running() == 0 {
		b.Wave(b.Earliest())
	}
}

func window(b *strategy.Batch) {
	refuse, _ := b.Option("probe_window_refuse")
	for _, host := range b.Moved {
		if host.Name == callback.Value(refuse).Text() {
			b.Fail("refused " + host.Name)
		} else if host.Entered() && host.State() == strategy.Waiting {
			b.Start(host)
		}
	}
	for host := b.NextOutside(); host != nil && b.Inside() < b.Forks; host = b.NextOutside() {
		if b.PastFailureLimit() {
			b.Decline(host)
		} else {
			b.Start(host)
		}
	}
}

func journal(run *abi.Run) (callback.Handler, error) {
	prefix, results := callback.Value(run.Options).Get("prefix").Text(), 0
	return func(e *abi.Event) error {
		switch e.Type {
		case abi.EventResult:
			results++
			line := fmt.Sprintf("%s %d %s %s %s:", prefix, e.Time, e.Host, e.Status, e.Task.Name)
			if msg := callback.Value(e.Result).Get("msg"); msg.IsString() {
				line += " " + msg.Text()
			}
			if e.Status == abi.StatusFailed {
				callback.PrintErr(line + "\n")
			} else {
				callback.Print(line + "\n")
			}
		case abi.EventRecap:
			for _, host := range e.Recap.Hosts {
				callback.Print(fmt.Sprintf("%s=%d\n", host.Host, host.OK))
			}
		case abi.EventRunEnd:
			err := callback.Save(abi.Save{Option: "folder", Name: "count", Data: fmt.Append(nil, results, " results")})
			if problem, failed := errors.AsType[*abi.Error](err); failed {
				callback.Print("not saved: " + string(problem.Code) + "\n")
			}
		}
		return nil
	}, nil
}

func fleet(b *strategy.Batch) {
	for _, host := range b.Moved {
		if host.State() != strategy.Waiting {
			continue
		}
		rack, _ := host.Variable("rack")
		delay, _ := host.Variable("delay")
		words := append([]string{host.Name, "rack=" + callback.Value(rack).Text(), "in"}, host.Groups...)
		b.Notice(strings.Join(append(append(words, "at", host.Step.Name()), host.Step.Tags()...), " "))
		b.SetTimer(uint32(host.Index), time.Duration(callback.Value(delay).Int())*time.Millisecond)
	}
	for _, id := range b.Rung {
		if b.Hosts[id].State() == strategy.Waiting {
			b.Start(b.Hosts[id])
		}
	}
}

func hook(*abi.Run) (callback.Handler, error) {
	return func(e *abi.Event) error {
		if len(e.Task.Tags) == 0 {
			return nil
		}
		tag := []byte(e.Task.Tags[0])
		return errors.Join(callback.Send("PUT", "https://hooks.example/task", []abi.Header{{Name: "X-Task", Value: e.Task.Name}}, tag),
			callback.Save(abi.Save{Option: "file", Data: tag, Mode: 0o640}))
	}, nil
}

func helpers(c *module.Call, a struct{ Data string }) (*module.Result, error) {
	start := time.Now()
	fmt.Println("about to sleep")
	fmt.Fprintln(os.Stderr, "for 20 ms")
	if err := c.Sleep(20 * time.Millisecond); err != nil {
		return nil, err
	}
	slept := start.Year() > 2000 && time.Since(start) >= 15*time.Millisecond
	r, err := c.HandOver("ping", map[string]string{"data": a.Data})
	if err != nil {
		return nil, err
	}
	return r.Set("slept", slept).Set("random", rand.Uint64()), nil
}

func place(c *module.Call, a struct {
	module.Attributes
	DestPath, URL string
}) (*module.Result, error) {
	response, body, err := c.HTTP(abi.HTTP{URL: a.URL})
	if err != nil {
		return nil, err
	}
	r := module.NewResult()
	if len(body) == 0 {
		r.Changed, err = c.SetAttributes(a.DestPath, a.Attributes)
	} else {
		r.Changed, err = c.PutFile(a.DestPath, body, a.Attributes)
	}
	if err != nil {
		return r, err
	}
	file, err := c.Stat(a.DestPath)
	return r.Set("status", response.Status).Set("bits", file.Mode), err
}

type none struct{}

func repeat(c *function.Call, text string, a struct {
	Times int
	Tail  string
}) (string, error) {
	if a.Times < 0 {
		return "", errors.New("times is negative")
	} else if a.Times == 0 {
		c.Warn("nothing is left")
	}
	return strings.Repeat(text, a.Times) + a.Tail, nil
}

func files(c *function.Call, paths []string, a struct{ Hide bool }) (texts []string, _ error) {
	c.Secret = a.Hide
	for _, path := range paths {
		data, err := c.ReadFile(path)
		if function.Is(err, abi.CodeNotFound) {
			data = []byte("-")
		} else if err != nil {
			return nil, err
		}
		texts = append(texts, string(data))
	}
	return texts, nil
}

func post(c *function.Call, terms []string, a struct{ URL, Token string }) (answers []string, _ error) {
	if err := c.Sleep(time.Millisecond); err != nil {
		return nil, err
	}
	for _, term := range terms {
		response, body, err := c.HTTP(abi.HTTP{URL: a.URL, Method: "POST", Data: []byte(term), Headers: []abi.Header{{Name: "X-Token", Value: a.Token}}})
		if err != nil {
			return nil, err
		}
		answers = append(answers, fmt.Sprintf("%d %s %s", response.Status, response.Header("Content-Type"), body))
	}
	return answers, nil
}

func hosts(_ *function.Call, listing *function.Listing, a struct{ Count int }) error {
	if a.Count == 0 {
		return errors.New("there are no hosts")
	}
	for n := 1; n <= a.Count; n++ {
		listing.AddHost(fmt.Sprint("h", n), []string{"probed"}, new(function.Object).Set("number", n))
	}
	listing.AddGroup("outer", []string{"probed"}, new(function.Object).Set("zone", "é"))
	return nil
}

func init() {
	function.Filter("probe_same", func(_ *function.Call, value any, _ none) (any, error) { return value, nil })
	function.Filter("probe_repeat", repeat)
	function.Filter("probe_count", func(*function.Call, any, none) (int, error) {
		calls++
		return calls, nil
	})
	function.Test("probe_longer", func(_ *function.Call, text string, a struct{ Than int }) (bool, error) {
		return len(text) > a.Than, nil
	})
	function.Lookup("probe_files", files)
	function.Lookup("probe_post", post)
	function.Inventory("probe_hosts", hosts)
	module.Register("probe_place", place)
	module.Register("probe_helpers", helpers)
	module.Register("probe", probe)
	module.Register("probe_move", move)
	module.Register("probe_run", run)
	module.Register("probe_batch", batch)
	module.Register("probe_crash", func(*module.Call, struct{}) (*module.Result, error) { panic("out of ideas") })
	strategy.Register("probe_waves", waves)
	strategy.Register("probe_window", window)
	strategy.Register("probe_fleet", fleet)
	callback.Register("probe_journal", journal)
	callback.Register("probe_hook", hook)
}

func main() {}
