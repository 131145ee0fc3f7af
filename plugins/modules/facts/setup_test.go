package main

import (
	"encoding/json"
	"maps"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/playwarden/playwarden/abi"
)

// machine is a target made of the files in an archive. The file "$ COMMAND" holds what a command prints.
type machine struct {
	files         map[string]string
	queued, trips int
	ran           []string
}

func load(t *testing.T, name string) *machine {
	archive, err := txtar.ParseFile(name)
	if err != nil {
		t.Fatal(err)
	}
	m := &machine{files: map[string]string{}}
	for _, file := range archive.Files {
		m.files[file.Name] = string(file.Data)
	}
	return m
}

func (m *machine) Len() int { return m.queued }

func (m *machine) Send() error {
	m.queued, m.trips = 0, m.trips+1
	return nil
}

func (m *machine) has(name string) bool {
	_, found := m.files[name]
	return found
}

func (m *machine) Try(op abi.Op) *abi.Reply {
	m.queued++
	reply := new(abi.Reply)
	switch {
	case op.Read != nil && m.has(op.Read.Path):
		reply.Data = []byte(m.files[op.Read.Path])
		if op.Read.Length > 0 {
			reply.Data = []byte("\x7fELF") // Only programs are read in part.
		}
	case op.Stat != nil && m.has(op.Stat.Path):
		reply.File = &abi.File{Type: abi.Regular}
		if target, isLink := strings.CutPrefix(m.files[op.Stat.Path], "-> "); isLink {
			reply.File.Real = strings.TrimSpace(target)
		}
	case op.Glob != nil:
		for _, name := range slices.Sorted(maps.Keys(m.files)) {
			if matches, _ := path.Match(op.Glob.Pattern, name); matches {
				reply.Paths = append(reply.Paths, name)
			}
		}
	case op.Which != nil:
		for _, name := range op.Which.Names {
			if m.has("/usr/bin/" + name) {
				reply.Paths = append(reply.Paths, "/usr/bin/"+name)
			}
		}
	case op.System != nil:
		reply.System = new(abi.SystemInfo)
		_ = json.Unmarshal([]byte(m.files["system.json"]), reply.System) // Most machines have none.
	case op.Exec != nil:
		m.ran = append(m.ran, strings.Join(op.Exec.Argv, " "))
		reply.Exit = &abi.Exit{Stdout: []byte(m.files["$ "+strings.Join(op.Exec.Argv, " ")])}
	default:
		reply.Error = &abi.Error{Code: abi.CodeNotFound}
	}
	return reply
}

// facts returns what setup finds, as encoding/json decodes it.
func (m *machine) facts(t *testing.T, subsets string) (facts map[string]any) {
	a := setupArgs{Subsets: strings.Split(subsets, ","), FactPath: "/etc/ansible/facts.d"}
	collectors, err := selectCollectors(a.Subsets)
	if err != nil {
		t.Fatal(err)
	}
	all, _ := gather(m, a, collectors)
	for _, found := range all {
		encoded, err := found.facts.MarshalJSON()
		if err != nil || json.Unmarshal(encoded, &facts) != nil {
			t.Fatalf("%s: %v", encoded, err)
		}
	}
	return facts
}

func (m *machine) want(t *testing.T) (facts map[string]any) {
	if err := json.Unmarshal([]byte(m.files["want.json"]), &facts); err != nil {
		t.Fatal(err)
	}
	return facts
}

func TestDistributions(t *testing.T) {
	names, _ := filepath.Glob("testdata/distributions/*.txtar")
	if len(names) == 0 {
		t.Fatal("there are no fixtures")
	}
	for _, name := range names {
		m := load(t, name)
		if got, want := m.facts(t, "!all,!min,distribution"), m.want(t); !reflect.DeepEqual(got, want) || m.trips != 1 {
			t.Errorf("%s, in %d round trips:\n got %v\nwant %v", name, m.trips, got, want)
		}
	}
}

func TestServer(t *testing.T) {
	m := load(t, "testdata/server.txtar")
	got := m.facts(t, "all")
	for name, want := range m.want(t) {
		if !reflect.DeepEqual(got[name], want) {
			t.Errorf("%s:\n got %v\nwant %v", name, got[name], want)
		}
	}
	if m.trips > 3 || !slices.Equal(m.ran, []string{"/usr/bin/python3 -V"}) {
		t.Errorf("it took %d round trips, and ran %q", m.trips, m.ran)
	}
}

func TestEthtool(t *testing.T) {
	m := load(t, "testdata/ethtool.txtar")
	got := m.facts(t, "!all,!min,network")["ansible_eth0"].(map[string]any)
	for name, want := range m.want(t) {
		if !reflect.DeepEqual(got[name], want) {
			t.Errorf("%s:\n got %v\nwant %v", name, got[name], want)
		}
	}
}

func TestCapabilities(t *testing.T) {
	for _, c := range []struct {
		system, permitted string
		runs              bool
	}{{`{"uid":7,"euid":7}`, "0000", false}, {`{"uid":7,"euid":7}`, "0400", true}, {`{"uid":7}`, "0000", true}} {
		m := &machine{files: map[string]string{
			"system.json": c.system, "/proc/self/status": "CapInh:\t0000\nCapPrm:\t" + c.permitted,
			"/usr/bin/capsh": "", "$ /usr/bin/capsh --print": "Current: = cap_kill",
		}}
		want := []any{""}
		if c.runs {
			want = []any{"cap_kill"}
		}
		facts := m.facts(t, "!all,!min,caps")
		if !reflect.DeepEqual(facts["ansible_system_capabilities"], want) || facts["ansible_system_capabilities_enforced"] != "True" || c.runs != (m.ran != nil) {
			t.Errorf("%+v gave %v, and ran %q", c, facts, m.ran)
		}
	}
}

func TestSubsets(t *testing.T) {
	telling := []string{"dns", "system", "os_family", "interfaces", "mounts", "virtualization_type"}
	for subsets, want := range map[string]string{
		"all":                         "dns system os_family interfaces mounts virtualization_type",
		"all,!hardware,!virtual":      "dns system os_family interfaces",
		"!all":                        "dns system os_family",
		"!hardware":                   "dns system os_family",
		"!all,!min,!unheard_of":       "",
		"!all,!min,dns,!dns":          "dns",
		"!all,!min,mounts":            "system mounts",
		"!all,!min,network,!platform": "system os_family interfaces",
	} {
		facts := load(t, "testdata/server.txtar").facts(t, subsets)
		got := slices.DeleteFunc(slices.Clone(telling), func(name string) bool { return facts["ansible_"+name] == nil })
		if strings.Join(got, " ") != want {
			t.Errorf("%s gave %q, want %q", subsets, got, want)
		}
	}
	if _, err := selectCollectors([]string{"hardwear"}); err == nil {
		t.Error("an unknown subset was accepted")
	}
}
