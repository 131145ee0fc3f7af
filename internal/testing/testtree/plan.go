package testtree

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// PlanScript is a shell script for a PlanTrial's directory. It makes a plan with the flags that it is given, fails if
// that has changed anything, and then runs the playbook, held to the plan.
const PlanScript = `set -eu
list() { find tree -printf '%p %y %m %U %G %s %i %n %T@ %C@ %l\n' | sort; }
list >before.list
playwarden plan site.yml -e "root=$PWD/tree" --json --out site.plan "$@" >plan.json
list | diff before.list -
playwarden playbook site.yml -e "root=$PWD/tree" --plan site.plan "$@" >run.log 2>&1
`

// PlanTrial checks a plan against the run that follows it.
type PlanTrial struct {
	// Dir has the playbook, and the tree as "tree".
	Dir    string
	before Snapshot
}

// NewPlanTrial fills a new directory. Run PlanScript there, and then Check.
func NewPlanTrial(t testing.TB, o Options) *PlanTrial {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	WriteTree(t, filepath.Join(dir, "tree"), o)
	WritePlaybook(t, dir, o)
	return &PlanTrial{dir, Take(t, filepath.Join(dir, "tree")).WithoutTimes()}
}

type plannedFile struct {
	Path, Action string
	Details      []string
	After        struct{ Type, Mode, Owner, Group, Target, SHA256 string }
}

// Check fails unless the tree is now the old one with the plan's net changes, each of which is a change.
func (trial *PlanTrial) Check(t testing.TB) {
	t.Helper()
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(trial.Dir, name))
		must(t, err)
		return data
	}
	var plan struct {
		Files        []plannedFile
		NotPredicted []any `json:"not_predicted"`
	}
	must(t, json.Unmarshal(read("plan.json"), &plan))
	if len(plan.NotPredicted) > 0 {
		t.Errorf("not predicted: %v", plan.NotPredicted)
	}
	if log := string(read("run.log")); strings.Contains(log, "the plan") {
		t.Errorf("the plan has refused a change:\n%s", log)
	}
	root := filepath.Join(trial.Dir, "tree")
	before := withDigests(trial.before)
	want := maps.Clone(before)
	for _, file := range plan.Files {
		name, err := filepath.Rel(root, file.Path)
		must(t, err)
		want[name] = file.entry(t, before[name])
		if details := strings.Join(file.Details, " "); want[name] == before[name] && !strings.Contains(details, "times") && !strings.Contains(details, "hard link") {
			t.Errorf("the plan lists %s, which stays as it is: %s", name, details)
		}
	}
	if differences := Differences(withDigests(Take(t, root).WithoutTimes()), want); differences != nil {
		t.Errorf("after the run:\n%s\n%s", strings.Join(differences, "\n"), read("site.yml"))
	}
}

func withDigests(snapshot Snapshot) Snapshot {
	digested := Snapshot{}
	for name, entry := range snapshot {
		if entry.Type == "file" {
			sum := sha256.Sum256([]byte(entry.Content))
			entry.Content = hex.EncodeToString(sum[:])
		}
		if entry.Type == "link" {
			entry.Mode = 0
		}
		digested[name] = entry
	}
	return digested
}

// entry returns what the plan makes of an old entry.
func (file plannedFile) entry(t testing.TB, old Entry) Entry {
	t.Helper()
	after := file.After
	if file.Action == "remove" {
		return Entry{}
	}
	if found, err := user.Lookup(after.Owner); err == nil {
		after.Owner = found.Uid
	}
	if found, err := user.LookupGroup(after.Group); err == nil {
		after.Group = found.Gid
	}
	number := func(text string, base int) int {
		n, err := strconv.ParseInt("0"+text, base, 0)
		must(t, err)
		return int(n)
	}
	entry := Entry{Type: after.Type, Content: after.Target + after.SHA256, Mode: uint32(number(after.Mode, 8)), UID: number(after.Owner, 10), GID: number(after.Group, 10)}
	if entry.Type == "file" && after.SHA256 == "" {
		entry.Content = old.Content
	}
	return entry
}
