package builtin_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"gopkg.in/yaml.v3"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/wasm/builtin"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/manifest"
)

var update = flag.Bool("update", false, "rewrite the tables of docs/modules.md")

const modulesPage = "../../../../docs/modules.md"

func TestModulesPage(t *testing.T) {
	old, err := os.ReadFile(modulesPage)
	if err != nil {
		t.Fatal(err)
	}
	groups, refused := moduleTables(t)
	page := string(old)
	for heading, rows := range map[string]string{"| Group | Modules |\n": groups, "| Module | Parameters |\n": refused} {
		before, rest, found := strings.Cut(page, heading)
		if _, rest, _ = strings.Cut(rest, "\n\n"); !found {
			t.Fatalf("the page has no table with the heading %q", heading)
		}
		page = before + heading + "|---|---|\n" + rows + "\n" + rest
	}
	if *update {
		err = os.WriteFile(modulesPage, []byte(page), 0o644)
	} else if page != string(old) {
		err = fmt.Errorf("the tables should be\n%s\n%shint: run this test with -update", groups, refused)
	}
	if err != nil {
		t.Error(err)
	}
}

func moduleTables(t *testing.T) (groups, refused string) {
	standIn := testedOnlyWithStandIns(t)
	var refusals []string
	for _, entry := range builtin.Index() {
		var names []string
		for _, p := range modulesIn(t, entry.File) {
			name := "`" + fqcn.Short(p.Name) + "`"
			if options := refusedOptions("", p.Options); len(options) > 0 {
				refusals = append(refusals, "| "+name+" | "+strings.Join(options, ", ")+" |\n")
			}
			if standIn[fqcn.Last(p.Name)] {
				name += "†"
			}
			for _, alias := range p.Aliases {
				name += " (also `" + fqcn.Last(alias) + "`)"
			}
			names = append(names, name)
		}
		if slices.SortFunc(names, builtinFirst); len(names) > 0 {
			group := strings.TrimSuffix(strings.TrimPrefix(entry.File, "modules-"), ".wasm")
			groups += "| " + group + " | " + strings.Join(names, ", ") + " |\n"
		}
	}
	slices.SortFunc(refusals, builtinFirst)
	return groups, strings.Join(refusals, "")
}

func builtinFirst(a, b string) int {
	key := func(text string) string {
		name := strings.Split(text, "`")[1]
		return fmt.Sprint(strings.Contains(name, "."), name)
	}
	return strings.Compare(key(a), key(b))
}

func modulesIn(t *testing.T, file string) []abi.Plugin {
	if !strings.HasSuffix(file, ".wasm") {
		return nil
	}
	source, err := builtin.Open(file)
	if err != nil {
		t.Fatal(err)
	}
	m, err := manifest.Read(source)
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(m.Plugins, func(p abi.Plugin) bool { return p.Kind != abi.KindModule })
}

func refusedOptions(prefix string, options []abi.Option) (names []string) {
	for _, option := range options {
		if option.Unsupported != "" {
			names = append(names, "`"+prefix+option.Name+"`")
		}
		names = append(names, refusedOptions(prefix+option.Name+".", option.Options)...)
	}
	return names
}

var taskStart = regexp.MustCompile(`(?m)^ *- ([\w.]+):`)

// testedOnlyWithStandIns finds the modules that only those systems cases run which have a stand-in command.
func testedOnlyWithStandIns(t *testing.T) map[string]bool {
	only := map[string]bool{}
	for _, c := range cases(t, "systems/*/*.txtar") {
		standIn := slices.ContainsFunc(c.Files, func(f txtar.File) bool { return strings.HasPrefix(f.Name, "bin/") })
		for _, name := range stepKeys(t, c) {
			soFar, seen := only[name]
			only[name] = standIn && (soFar || !seen)
		}
	}
	for _, c := range cases(t, "conformance/cases/*/*.txtar") {
		for _, match := range taskStart.FindAllSubmatch(txtar.Format(c), -1) {
			delete(only, fqcn.Last(string(match[1])))
		}
	}
	return only
}

// stepKeys returns the keys of the steps that are judged, among which are their modules' names.
func stepKeys(t *testing.T, c *txtar.Archive) (keys []string) {
	var steps []yaml.Node // Not maps, since the module expect has the name of a step's key.
	for _, file := range c.Files {
		if file.Name == "steps.yml" {
			if err := yaml.Unmarshal(file.Data, &steps); err != nil {
				t.Fatal(err)
			}
		}
	}
	for _, step := range steps {
		var own []string
		for pair := range slices.Chunk(step.Content, 2) {
			if pair[0].Value == "expect" && pair[1].Value == "setup" {
				own = nil
				break
			}
			own = append(own, fqcn.Last(pair[0].Value))
		}
		keys = append(keys, own...)
	}
	return keys
}

func cases(t *testing.T, pattern string) (all []*txtar.Archive) {
	paths, _ := filepath.Glob("../../../../testdata/" + pattern)
	for _, path := range paths {
		c, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, c)
	}
	if len(all) == 0 {
		t.Fatalf("no cases match %s", pattern)
	}
	return all
}
