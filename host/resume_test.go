package host_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/app/engine"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/run/journal"
)

var resumeSeeds = flag.Uint64("resume-seeds", 3, "how many random playbooks to cut and resume under each strategy")

// effect is the end of a task or of a loop item, as the output tells it.
type effect struct {
	task, detail string
	item, failed bool
}

// effects holds them by host.
type effects map[string][]effect

// runRecorded runs both playbooks of a resumablePlay.
func runRecorded(t *testing.T, dir string, record engine.JournalOptions) (effects, *abi.Recap) {
	t.Helper()
	c, err := config.Load(config.Options{Env: os.LookupEnv})
	if err != nil {
		t.Fatal(err)
	}
	p, err := engine.Open(engine.ProjectOptions{
		Config: c, Reporter: engine.NewReporter(io.Discard), Log: hclog.NewNullLogger(), Sources: []string{filepath.Join(dir, "hosts")},
	})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	seen, tasks := effects{}, map[int]*abi.Task{}
	var recap *abi.Recap
	r, err := p.NewRun(engine.RunOptions{Stderr: io.Discard, Journal: record, Listen: func(e abi.Event) {
		switch task := tasks[e.TaskID]; {
		case e.Type == abi.EventTaskStart:
			tasks[e.TaskID] = e.Task
		case e.Type == abi.EventRecap:
			recap = e.Recap
		case e.Type == abi.EventResult && task.Action != "meta", e.Type == abi.EventItem && !strings.HasPrefix(task.Action, "include_"):
			var result struct{ Msg string }
			if err := json.Unmarshal(e.Result, &result); err != nil || !e.Show {
				result.Msg = ""
			}
			if e.Label != nil {
				result.Msg += " " + *e.Label
			}
			seen[e.Host] = append(seen[e.Host], effect{task.Name, string(e.Status) + " " + result.Msg, e.Type == abi.EventItem, e.Status == abi.StatusFailed})
		}
	}})
	if err == nil {
		err = r.Load(filepath.Join(dir, "site.yml"), filepath.Join(dir, "second.yml"))
	}
	if err == nil {
		_, err = r.Execute(t.Context())
	}
	if err != nil {
		t.Fatal(diag.Format(err))
	}
	return seen, recap
}

// cut shortens a journal to a size, and the effects to those that it still knows of.
func (all effects) cut(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	steps, items := map[string]int{}, map[string]map[string]bool{}
	for line := range bytes.Lines(data) {
		var r struct{ Step, Item struct{ Host, Kind, Key any } }
		if json.Unmarshal(line[min(9, len(line)):], &r) != nil || !bytes.HasSuffix(line, []byte("\n")) {
			continue
		}
		if host, _ := r.Step.Host.(string); r.Step.Kind == "ran" {
			steps[host], items[host] = steps[host]+1, nil
		} else if host, _ := r.Item.Host.(string); r.Item.Key != nil {
			if items[host] == nil {
				items[host] = map[string]bool{}
			}
			items[host][r.Item.Key.(string)] = true
		}
	}
	for host, list := range all {
		kept := 0
		for left := steps[host]; left > 0; kept++ {
			if !list[kept].item {
				left--
			}
		}
		for left := len(items[host]); left > 0 && kept < len(list) && list[kept].item; left-- {
			kept++
		}
		all[host] = list[:kept]
	}
}

// add appends a run's effects, without the faults and what each led to.
func (all effects) add(more effects) {
	for host, list := range more {
		for _, e := range list {
			if fault := e.failed && strings.Contains(e.task, "faulty"); fault && !e.item {
				break
			} else if !fault {
				all[host] = append(all[host], e)
			}
		}
	}
}

// normal returns the effects without what may differ: the host that ran a task for all, the order of a loop's items,
// and that of roles' handlers, which is the order in which any host included them.
func (all effects) normal() map[string][]string {
	texts := map[string][]string{}
	for host, list := range all {
		first := 0
		for _, e := range list {
			if strings.HasPrefix(e.task, "once") {
				texts["all"] = append(texts["all"], e.task)
				continue
			} else if strings.HasSuffix(e.detail, "role handler") {
				texts["all"] = append(texts["all"], host+" "+e.task)
				continue
			}
			if texts[host] = append(texts[host], e.task+" "+e.detail); !e.item {
				slices.Sort(texts[host][first : len(texts[host])-1])
				first = len(texts[host])
			}
		}
	}
	slices.Sort(texts["all"])
	return texts
}

// However often a run is cut off or fails, it and its resumed runs together do what one run does.
func TestResumedRunsAddUpToOneRun(t *testing.T) {
	for seed := range *resumeSeeds {
		for _, strategy := range []string{"linear", "free", "rolling"} {
			for _, faulty := range []bool{false, true} {
				t.Run(fmt.Sprintf("%s/faulty=%v/%d", strategy, faulty, seed), func(t *testing.T) {
					t.Parallel()
					checkResume(t, newResumablePlay(seed, strategy, faulty))
				})
			}
		}
	}
}

func checkResume(t *testing.T, play *resumablePlay) {
	dir := play.files.write(t)
	want, wantRecap := runRecorded(t, dir, engine.JournalOptions{})
	record := engine.JournalOptions{Path: filepath.Join(dir, "journal"), Unknown: journal.Choices{"": journal.Rerun}}
	got, size := effects{}, 0
	for round := range 4 {
		faults := slices.DeleteFunc(slices.Clone(play.faults), func(string) bool { return round == 3 || play.dice.IntN(len(play.faults)) > 2 })
		for _, name := range faults {
			must(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
		}
		more, recap := runRecorded(t, dir, record)
		got.add(more)
		for _, name := range faults {
			must(t, os.Remove(filepath.Join(dir, name)))
		}
		if record.Resume = true; round < 3 && !play.faulty {
			data, err := os.ReadFile(record.Path)
			must(t, err)
			size = max(size, bytes.Index(data, []byte(`"outline"`)))
			size += play.dice.IntN((len(data)-size)*2/3 + 1)
			got.cut(t, record.Path, data[:size])
		} else if round == 3 && !play.faulty && !slices.Equal(recap.Hosts, wantRecap.Hosts) {
			t.Errorf("the recap is\n%v\nand that of one run\n%v", recap.Hosts, wantRecap.Hosts)
		}
	}
	gotTexts, wantTexts := got.normal(), want.normal()
	for _, host := range slices.Sorted(maps.Keys(wantTexts)) {
		if !slices.Equal(gotTexts[host], wantTexts[host]) {
			t.Fatalf("%s did\n%s\n\nand in one run it does\n%s", host, strings.Join(gotTexts[host], "\n"), strings.Join(wantTexts[host], "\n"))
		}
	}
	if len(gotTexts) != len(wantTexts) {
		t.Errorf("%d hosts did something, and in one run %d do", len(gotTexts), len(wantTexts))
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
