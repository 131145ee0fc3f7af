package modcall

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

func TestArguments(t *testing.T) {
	b := newBench(t)
	b.Env = map[string]string{"PLACE": "/srv"}
	result := b.result(`"_raw_params":"$PLACE","path":"$PLACE/$UNSET_NAME"`)
	if result.Value("path") != "/srv/$UNSET_NAME" || result.Value("text") != hiddenValue || !slices.Equal(b.secrets, []string{"$PLACE"}) {
		t.Errorf("got %s with secrets %q", value.Repr(result), b.secrets)
	}
	b.wantError(`"_raw_params":"a","text":"b"`, "both free-form text and text")
	b.wantError(`"pth":"a"`, `no parameter "pth"`)
	b.Args = value.MapOf("path", "\xff")
	if _, err := b.runner.Run(t.Context(), &b.Call); err == nil || !strings.Contains(err.Error(), "not UTF-8") {
		t.Errorf("binary text gave %v", err)
	}
}

func TestResultCannotSteerTheController(t *testing.T) {
	result := newBench(t).result(`"result":{"msg":"{{ 1 }}","add_host":{},"_ansible_no_log":false,"unreachable":true,
		"ansible_facts":{"ansible_host":"x","ansible_become_user":"x","ansible_python_interpreter":"x",
		"ansible_ssh_host_key_checking":false,"ansible_ssh_host_key_rsa_public":"k","ansible_user_id":"u"}}`)
	if result.Has("add_host") || result.Has("_ansible_no_log") || result.Has("unreachable") || value.IsRaw(result) {
		t.Errorf("got %s", value.Repr(result))
	}
	if got := value.Repr(result.Value("ansible_facts")); got != `{'ansible_ssh_host_key_rsa_public': 'k', 'ansible_user_id': 'u'}` {
		t.Errorf("the facts are %s", got)
	}
	if warnings, _ := value.Seq(result.Value("warnings")); len(warnings) != 7 {
		t.Errorf("the warnings are %s", warnings)
	}
}

func TestParseResult(t *testing.T) {
	for output, want := range map[string]string{
		`{}`:                           `{'changed': False}`,
		`{"rc":2,"changed":1}`:         `{'rc': 2, 'changed': True, 'failed': True}`,
		`{"rc":2,"failed":false}`:      `{'rc': 2, 'failed': False, 'changed': False}`,
		`{"stdout":"a\r\nb\fc\n"}`:     `{'stdout': 'a\r\nb\x0cc\n', 'changed': False, 'stdout_lines': ['a', 'b', 'c']}`,
		`{"rc":null,"warnings":"one"}`: `{'rc': None, 'changed': False, 'warnings': ['one']}`,
		``:                             `the module m returned no result`,
		`{"a"`:                         `the module m returned a result that is not JSON`,
		`[]`:                           `the module m returned a list`,
		`{"ansible_facts":[]}`:         `the module m returned ansible_facts that are not an object`,
	} {
		result, err := parseResult("m", []byte(output), nil, new(bulk))
		got := value.Repr(result)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%s gave %s, want %s", output, got, want)
		}
	}
}

func TestUnknownOperationsAreAnswered(t *testing.T) {
	replies := newBench(t).replies(`"ops":[{"try":true},{"try":true,"save":{"option":"dest"}},{"ping":{}}]`)
	if replies[0].Error.Code != abi.CodeUnknown || replies[1].Error.Code != abi.CodeUnknown || replies[2].Error != nil {
		t.Errorf("got %+v", replies)
	}
}

func TestJobInTheController(t *testing.T) {
	const forever = `"ops":[{"sleep":{"ms":600000}}]`
	b := newBench(t, everything...)
	start := func(args string, seconds int) (status func() string) {
		started, err := b.runner.Start(t.Context(), b.with(args), seconds, b.Dir+"/jobs")
		b.check(err)
		return func() string {
			data, err := os.ReadFile(started.Value("results_file").(string))
			b.check(err)
			return string(data)
		}
	}
	quick, late := start(`"result":{"answer":42}`, 60), start(forever, 1)
	b.runner.Wait()
	if !strings.Contains(quick(), `"answer":42`) || !strings.Contains(late(), "stopped after") {
		t.Errorf("the jobs ended as %s and %s", quick(), late())
	}
	endless := start(forever, 600)
	if b.runner.Pending() != 1 || !strings.Contains(endless(), `"finished":false`) {
		t.Errorf("%d jobs are pending, with the status %s", b.runner.Pending(), endless())
	}
	b.runner.Stop()
	b.runner.Wait()
	if b.runner.Pending() != 0 || !strings.Contains(endless(), "interrupted") {
		t.Errorf("%d jobs are pending, with the status %s", b.runner.Pending(), endless())
	}
}
