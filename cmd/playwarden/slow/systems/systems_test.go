//go:build slow

package systems

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
)

var (
	record      = flag.String("record", "", "record the answers of the systems cases from this ansible-playbook")
	showResults = flag.Bool("results", false, "log the results of the systems cases' steps")
)

const systemsDir = "../../../../testdata/systems"

// TestSystems runs modules on throw-away Debian hosts, one for each area. testdata/systems/README.md has the format.
func TestSystems(t *testing.T) {
	testcmd.CheckReference(t, *record)
	paths, _ := filepath.Glob(filepath.Join(systemsDir, "*", "*.txtar"))
	if len(paths) == 0 {
		t.Fatalf("no cases in %s", systemsDir)
	}
	areas := map[string][]string{}
	for _, path := range paths {
		area := filepath.Base(filepath.Dir(path))
		areas[area] = append(areas[area], path)
	}
	for _, area := range slices.Sorted(maps.Keys(areas)) {
		t.Run(area, func(t *testing.T) {
			t.Parallel()
			checkArea(t, areas[area])
		})
	}
}

func checkArea(t *testing.T, paths []string) {
	testcmd.Lab(t, "debian-hosts")
	var cases []*systemCase
	var packages []string
	for _, path := range paths {
		c, err := loadSystemCase(path)
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		cases, packages = append(cases, c), append(packages, c.packages...)
	}
	ours := newLabHost(t, "ansible-playbook", packages)
	theirs := newLabHost(t, *record, packages)
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) { checkSystemCase(t, c, ours, theirs) })
	}
}

func checkSystemCase(t *testing.T, c *systemCase, ours, theirs *labHost) {
	var wait sync.WaitGroup
	if *record != "" && !c.oursOnly {
		wait.Go(func() { recordCase(t, c, theirs) })
	}
	got, err := ours.play(t.Context(), c)
	wait.Wait()
	if err != nil {
		t.Errorf("after %d steps: %v", len(got), err)
	}
	recorded, readErr := c.readAnswers()
	if readErr != nil {
		t.Error(readErr)
	}
	used := map[string]bool{}
	for i, o := range got {
		s := c.steps[i]
		faults := s.judge(o)
		if want, found := recorded[s.id]; found {
			faults = append(faults, s.compare(s.answer(o), s.steady(want), c.differs, used)...)
		} else if c.compares(s) && recorded != nil {
			faults = append(faults, "the reference's answer to this step is not recorded\n"+recordHint)
		}
		if len(faults) > 0 {
			t.Errorf("%s:%d: %s\n%s", c.path, s.line, s.Name, strings.Join(faults, "\n"))
		}
		if *showResults {
			t.Logf("line %d: %s", s.line, asJSON(o))
		}
	}
	if !t.Failed() && recorded != nil {
		for _, fault := range unusedPatterns(c.differs, used) {
			t.Errorf("%s: %s", c.path, fault)
		}
	}
}

// An outcome is what one step did. A run that was left out is nil.
type outcome struct {
	Check, First, Second *taskRun
	Assert, Verify       map[string]any
}

// A taskRun is one run of a step's task.
type taskRun struct {
	Result map[string]any
	Disk   diskChanges
}

func (r *taskRun) status() string {
	for _, word := range []string{"failed", "skipped", "changed"} {
		if r.Result[word] == true {
			return word
		}
	}
	return "ok"
}

// An expectation has the status that each run must end with: "" for no such run, "any" for whatever it is.
type expectation struct{ check, first, second string }

var expectations = map[string]expectation{
	"change":    {"changed", "changed", "ok"},
	"no-change": {"ok", "ok", ""},
	"always":    {"changed", "changed", "changed"},
	"failure":   {"any", "failed", ""},
	"setup":     {"", "any", ""},
}

// judge lists how an outcome breaks the step's expectation.
func (s *step) judge(o outcome) (faults []string) {
	judgeRun := func(name string, r *taskRun, want string, mayWrite bool) {
		if r == nil {
			return
		}
		if got := r.status(); got != want && want != "any" || got == "failed" && s.Expect == "setup" {
			faults = append(faults, fmt.Sprintf("%s: %s, want %s: %s", name, got, want, asJSON(r.Result)))
		} else if written := r.Disk.without(s.Ignore); len(written) > 0 && !mayWrite {
			faults = append(faults, fmt.Sprintf("%s changed the host: %s", name, asJSON(written)))
		}
	}
	judgeRun("check mode", o.Check, s.want.check, false)
	judgeRun("first run", o.First, s.want.first, s.want.first == "changed" || s.want.first == "any")
	judgeRun("second run", o.Second, s.want.second, s.want.second == "changed")
	if o.Assert["failed"] == true {
		faults = append(faults, fmt.Sprintf("assert: %s\nfirst run: %s", asJSON(o.Assert), asJSON(o.First.Result)))
	}
	if o.Verify["failed"] == true {
		faults = append(faults, fmt.Sprint("verify failed:\n", cmp.Or(o.Verify["stdout"], o.Verify["msg"]), o.Verify["stderr"]))
	}
	return faults
}

// asJSON writes a value for a message, cut to a readable length unless -results is given.
func asJSON(v any) string {
	const most = 1500
	text, _ := json.Marshal(v)
	if len(text) > most && !*showResults {
		return string(text[:most]) + "..."
	}
	return string(text)
}
