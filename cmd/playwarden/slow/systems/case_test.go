//go:build slow

package systems

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
	"gopkg.in/yaml.v3"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
)

// A systemCase is one file of testdata/systems.
type systemCase struct {
	path, name string
	packages   []string
	oursOnly   bool
	differs    []string // patterns of the deliberate differences of all steps
	files      []txtar.File
	keywords   map[string]yaml.Node // of the play
	steps      []*step
}

// A step is a task, and what is expected of it.
type step struct {
	Name, Expect, Check, Verify, Register string
	Assert, Ignore, Volatile              []string
	// Differs has the reason for each deliberate difference from the reference, by patterns with spaces between them.
	Differs map[string]string

	id   string
	task *yaml.Node
	line int
	want expectation
}

// stepKeys are the keys of a step that are not passed on to its task.
var stepKeys = []string{"expect", "check", "verify", "register", "assert", "ignore", "volatile", "differs"}

func loadSystemCase(path string) (*systemCase, error) {
	archive, err := txtar.ParseFile(path)
	if err != nil {
		return nil, err
	}
	headers := map[string][]string{}
	for _, m := range testcmd.HeaderLine.FindAllStringSubmatch(string(archive.Comment), -1) {
		if !slices.Contains([]string{"packages", "reference", "ignore", "volatile", "differs"}, m[1]) {
			return nil, fmt.Errorf("unknown header %q", m[1])
		}
		if m[1] == "differs" {
			var reason string
			if m[2], reason, _ = strings.Cut(m[2], ": "); reason == "" {
				return nil, fmt.Errorf(`the header "differs: %s" lacks ": REASON"`, m[2])
			}
		}
		headers[m[1]] = append(headers[m[1]], strings.Fields(m[2])...)
	}
	c := &systemCase{path: path, name: strings.TrimSuffix(filepath.Base(path), ".txtar"), packages: headers["packages"], files: archive.Files}
	c.oursOnly, c.differs = slices.Contains(headers["reference"], "none"), headers["differs"]
	line := strings.Count(string(archive.Comment), "\n")
	for _, file := range archive.Files {
		line++
		switch file.Name {
		case "play.yml":
			err = yaml.Unmarshal(file.Data, &c.keywords)
		case "steps.yml":
			c.steps, err = loadSteps(strings.Repeat("\n", line)+string(file.Data), headers)
		}
		if err != nil {
			return nil, err
		}
		line += strings.Count(string(file.Data), "\n")
	}
	if len(c.steps) == 0 {
		return nil, errors.New("it has no steps")
	}
	return c, nil
}

func loadSteps(text string, headers map[string][]string) (steps []*step, err error) {
	var nodes []yaml.Node
	if err := yaml.Unmarshal([]byte(text), &nodes); err != nil {
		return nil, err
	}
	for _, node := range nodes {
		s := &step{Expect: "change", line: node.Line, task: &yaml.Node{Kind: yaml.MappingNode}}
		if err := node.Decode(s); err != nil {
			return nil, fmt.Errorf("%w\nhint: testdata/systems/README.md has the keys of a step", err)
		}
		for pair := range slices.Chunk(node.Content, 2) {
			if !slices.Contains(stepKeys, pair[0].Value) {
				s.task.Content = append(s.task.Content, pair...)
			}
		}
		if s.id, err = s.identify(steps); err != nil {
			return nil, fmt.Errorf("line %d: %w", s.line, err)
		}
		s.Ignore = slices.Concat(restlessPaths, headers["ignore"], s.Ignore)
		s.Volatile = slices.Concat(alwaysVolatile, headers["volatile"], s.Volatile)
		var known bool
		if s.want, known = expectations[s.Expect]; !known {
			return nil, fmt.Errorf("line %d: unknown expectation %q", s.line, s.Expect)
		}
		switch s.Check {
		case "":
		case "none":
			s.want.check = ""
		case "ok", "changed", "skipped", "failed":
			s.want.check = s.Check
		default:
			return nil, fmt.Errorf("line %d: unknown check %q", s.line, s.Check)
		}
		steps = append(steps, s)
	}
	return steps, nil
}

type object = map[string]any

// playbook runs the steps, and prints each one's outcome after outcomeMark.
func (c *systemCase) playbook() ([]byte, error) {
	var tasks []any
	for i, s := range c.steps {
		tasks = append(tasks, s.tasks(i)...)
	}
	play := object{"hosts": "all", "gather_facts": false, "tasks": tasks}
	for key, value := range c.keywords {
		play[key] = &value
	}
	return yaml.Marshal([]any{play})
}

const outcomeMark = "@outcome "

func (s *step) tasks(index int) (tasks []any) {
	var parts []string
	addRun := func(name, want string, keywords object) {
		if want == "" {
			return
		}
		task := *s.task
		task.Content = append(slices.Clone(task.Content), scalar("register"), scalar(name))
		keywords["block"], keywords["ignore_errors"] = []any{&task}, true
		tasks = append(tasks, keywords, object{"raw": "sh /run/lab/disk-changes", "become": false, "register": name + "_disk"})
		parts = append(parts, fmt.Sprintf("'%s': {'result': %[1]s, 'disk': %[1]s_disk.stdout}", name))
	}
	addRun("check", s.want.check, object{"check_mode": true, "diff": true})
	addRun("first", s.want.first, object{})
	addRun("second", s.want.second, object{})
	if s.Register != "" {
		tasks = append(tasks, object{"set_fact": object{s.Register: "{{ first }}"}})
	}
	if len(s.Assert) > 0 {
		tasks = append(tasks, object{"assert": object{"that": s.Assert}, "register": "asserted", "ignore_errors": true})
		parts = append(parts, "'assert': asserted")
	}
	if s.Verify != "" {
		command := fmt.Sprintf("sh /run/lab/verify %d", index)
		tasks = append(tasks, object{"raw": command, "become": false, "register": "verified", "ignore_errors": true})
		parts = append(parts, "'verify': verified")
	}
	// The report is reversed, or the secrets in it would be masked.
	report := outcomeMark + "{{ {" + strings.Join(parts, ", ") + "} | to_json | b64encode | reverse }}"
	return append(tasks, object{"debug": object{"msg": report}})
}

func scalar(text string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: text} }
