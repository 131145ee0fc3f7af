package main

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/python/shellwords"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/plugins/modules/shared/pytext"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("ansible.builtin.expect", expect) }

type expectArgs struct {
	Command   string          `json:"command"`
	Responses module.Object   `json:"responses"`
	Chdir     string          `json:"chdir"`
	Creates   string          `json:"creates"`
	Removes   string          `json:"removes"`
	Timeout   json.RawMessage `json:"timeout"`
	Echo      bool            `json:"echo"`
}

func expect(c *module.Call, a expectArgs) (*module.Result, error) {
	exec, err := a.exec()
	if err != nil {
		return nil, err
	}
	reply, err := c.Do(abi.Op{Exec: exec})
	result, exit := module.NewResult().Set("cmd", a.Command), reply.Exit
	switch {
	case exit == nil:
		return nil, err
	case exit.Guard == "creates":
		return result.Set("rc", 0).Set("stdout", "skipped, since "+a.Creates+" exists"), nil
	case exit.Guard == "removes":
		return result.Set("rc", 0).Set("stdout", "skipped, since "+a.Removes+" does not exist"), nil
	}
	shown := strings.TrimRight(string(exit.Stdout), "\r\n")
	if module.Is(err, abi.CodeRejected) {
		return nil, module.Fail("No remaining responses for '%s', output was '%s'", reply.Path, shown)
	}
	program.Times(result.Set("stdout", shown).Set("rc", exit.Code), exit)
	result.Changed = true
	switch {
	case module.Is(err, abi.CodeTimeout):
		return result.Set("rc", nil), module.Fail("command exceeded timeout")
	case err == nil && exit.Code != 0:
		return result, module.Fail("non-zero return code")
	}
	return result, err
}

func (a expectArgs) exec() (*abi.Exec, error) {
	argv, err := shellwords.Split(a.Command)
	if err != nil {
		return nil, fmt.Errorf("command cannot be split into words: %w", err)
	}
	if len(argv) == 0 {
		return nil, module.Fail("no command given").With("rc", 256)
	}
	// The operation takes patterns, and these options are plain paths.
	literal := strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]").Replace
	exec := &abi.Exec{
		Argv: argv, Dir: a.Chdir, Creates: literal(a.Creates), Removes: literal(a.Removes), Terminal: &abi.Terminal{Echo: a.Echo},
	}
	if !pytext.IsNone(a.Timeout) {
		limit, err := strconv.ParseInt(strings.TrimSuffix(pytext.Str(a.Timeout), ".0"), 10, 32)
		if err != nil {
			return nil, fmt.Errorf("timeout must be a whole number of seconds, or null, and not %s", a.Timeout)
		}
		exec.TimeoutMS = max(limit*1000, 1)
	}
	for pattern, value := range a.Responses.All() {
		raw, _ := value.(json.RawMessage)
		answers, isList := pytext.Items(raw)
		prompt := abi.Prompt{Pattern: pattern, Repeat: !isList}
		for _, answer := range answers {
			prompt.Answers = append(prompt.Answers, strings.TrimRight(pytext.Str(answer), "\n")+"\n")
		}
		exec.Terminal.Prompts = append(exec.Terminal.Prompts, prompt)
	}
	return exec, nil
}
