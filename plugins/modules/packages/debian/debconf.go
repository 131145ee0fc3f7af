package debian

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/plugins/modules/packages/tool"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register(builtin+"debconf", debconf) }

// hiddenAnswer is what debconf-show prints for a password.
const hiddenAnswer = "(password omitted)"

type debconfArgs struct {
	Name     string          `json:"name"`
	Question string          `json:"question"`
	Type     string          `json:"vtype"`
	Value    json.RawMessage `json:"value"`
	Unseen   bool            `json:"unseen"`
}

func debconf(c *module.Call, a debconfArgs) (*module.Result, error) {
	if a.Name == "" || strings.ContainsAny(a.Name+a.Question, " \t\r\n") {
		return nil, errors.New("name and question must each be one word")
	}
	output, err := tool.Output(c, append([]string{"debconf-show"}, program.Operand(a.Name)...)...)
	if err != nil {
		return nil, err
	}
	answers := parseAnswers(output)
	unchanged := module.NewResult().Msg("").Set("current", answers)
	if a.Question == "" {
		return unchanged, nil
	}
	value, err := a.answer()
	if err != nil {
		return nil, err
	}
	if same, err := a.isSet(c, output, value); same || err != nil {
		return unchanged, err
	}
	r := (&module.Result{Changed: true}).Msg("")
	if !c.Check {
		exec := tool.Exec(tool.Flags{"debconf-set-selections"}.If(a.Unseen, "-u")...)
		exec.Stdin = []byte(strings.Join([]string{a.Name, a.Question, a.Type, value}, " ") + "\n")
		exit, err := program.Do(c, exec)
		if err != nil {
			return nil, err
		}
		r.Msg(string(exit.Stderr))
	}
	if a.Type == "password" {
		value = hiddenAnswer
	}
	previous, known := answers.Get(a.Question)
	if !known {
		previous = ""
		answers.Set(a.Question, previous)
	}
	before, diff := module.NewObject().Set(a.Question, previous), module.Diff{}
	after := module.NewObject().Set(a.Question, value)
	if c.Diff {
		diff = module.Diff{Before: before, After: after}
	}
	return r.Set("current", after).Set("previous", answers).Set("diff", diff), nil
}

// parseAnswers reads debconf-show's output, in which a star marks the questions that were seen.
func parseAnswers(output string) *module.Object {
	answers := module.NewObject()
	for line := range strings.Lines(output) {
		if question, answer, found := strings.Cut(line, ":"); found {
			answers.Set(strings.Trim(question, "* "), strings.TrimSpace(answer))
		}
	}
	return answers
}

// answer returns the option value as debconf writes it.
func (a debconfArgs) answer() (text string, err error) {
	var choices []string
	switch {
	case json.Unmarshal(a.Value, &text) == nil:
	case a.Type == "multiselect" && json.Unmarshal(a.Value, &choices) == nil:
		text = strings.Join(choices, ", ")
	case len(a.Value) == 0 || a.Value[0] == '[' || a.Value[0] == '{':
		return "", fmt.Errorf("value must be text for the vtype %s; only multiselect takes a list, of strings", a.Type)
	default:
		text = string(a.Value)
	}
	if a.Type == "boolean" || a.Type == "seen" {
		text = strings.ToLower(text)
	}
	if strings.Contains(strings.TrimSpace(text), "\n") {
		return "", errors.New("value must be one line")
	}
	return strings.TrimSpace(text), nil
}

// isSet reports whether the question already has this answer, given debconf-show's output.
func (a debconfArgs) isSet(c *module.Call, shown, value string) (bool, error) {
	found, known := parseAnswers(shown).Get(a.Question)
	old, _ := found.(string)
	switch {
	case !known:
		return false, nil
	case a.Type == "seen":
		return strings.Contains("\n"+shown, "\n* "+a.Question+":") == (value == "true"), nil
	case a.Type == "multiselect":
		sorted := func(text string) []string { return slices.Sorted(slices.Values(tool.Items([]string{text}))) }
		return slices.Equal(sorted(old), sorted(value)), nil
	case a.Type == "boolean":
		return strings.EqualFold(old, value), nil
	case old == hiddenAnswer:
		exec := tool.Exec("debconf-communicate")
		exec.Stdin = []byte("GET " + a.Question + "\n")
		exit, err := program.Do(c, exec)
		return err == nil && strings.TrimSpace(strings.TrimPrefix(string(exit.Stdout), "0")) == value, err
	}
	return old == value, nil
}
