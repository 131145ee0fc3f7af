package modcall

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
)

func TestEveryOperationHasARule(t *testing.T) {
	for field := range reflect.TypeFor[abi.Op]().Fields() {
		if field.Name == "Try" || field.Name == "Save" {
			continue
		}
		var op abi.Op
		reflect.ValueOf(&op).Elem().FieldByIndex(field.Index).Set(reflect.New(field.Type.Elem()))
		if ops.Inspect(op).Name == "" {
			t.Errorf("the operation %s has no row in the table", field.Name)
		}
	}
}

func TestOversteppingEndsTheCallBeforeAnyOperationRuns(t *testing.T) {
	for op, lacking := range map[string]abi.Capability{
		`{"stat":{"path":"a"}}`:                       abi.CapRead,
		`{"write":{"path":"a","from":"b"}}`:           abi.CapRead,
		`{"fetch":{"path":"a","option":"dest"}}`:      abi.CapRead,
		`{"preview":{"path":"a"}}`:                    abi.CapRead,
		`{"change_tree":{"path":"a","check":true}}`:   abi.CapRead,
		`{"change_tree":{"path":"a"}}`:                abi.CapWrite,
		`{"stat":{"join":{"parts":[{"handle":1}]}}}`:  abi.CapController,
		`{"remove":{"path":"a"}}`:                     abi.CapWrite,
		`{"exec":{"argv":["true"]}}`:                  abi.CapExecute,
		`{"raw":{"command":"true"}}`:                  abi.CapExecute,
		`{"write":{"path":"a","validate":["true"]}}`:  abi.CapExecute,
		`{"source":{"option":"src"}}`:                 abi.CapController,
		`{"try":true,"read":{"handle":1,"path":"a"}}`: abi.CapController,
	} {
		b := newBench(t, slices.DeleteFunc(slices.Clone(everything), func(c abi.Capability) bool { return c == lacking })...)
		b.wantError(`"ops":[{"mkdir":{"path":"made"}},`+op+`]`, `the capability "`+string(lacking)+`"`)
		b.wantAbsent("made")
	}
}

func TestOperationsThatNoCapabilityAllows(t *testing.T) {
	b := newBench(t, everything...)
	b.write("files/a", "x")
	for args, want := range map[string]string{
		`"ops":[{"ping":{},"mkdir":{"path":"made"}}]`:                       "as one operation",
		`"ops":[{"exec":{"argv":["true"],"job":{"id":"j","dir":"made"}}}]`:  "a job that it was not given",
		`"ops":[{"write":{"path":"made","handle":1}}]`:                      "never given",
		`"ops":[{"stat":{"join":{"parts":[{"handle":1}]}}}]`:                "never given",
		`"ops":[{"read":{"handle":-1}}]`:                                    "never given",
		`"ops":[{"hand_over":{"module":"command","args":{}}}]`:              "does not name under uses",
		`"ops":[{"source":{"option":"preset"}}]`:                            "the task does not set",
		`"ops":[{"source":{"option":"path"}}],"path":"files/a"`:             "not a path on the controller",
		`"ops":[{"source":{"option":"src"}}],"src":"a","remote":true`:       "not a path on the controller",
		`"ops":[{"source":{"option":"dest"}}],"dest":"files/a"`:             "does not declare",
		`"ops":[{"fetch":{"option":"src","path":"files/a"}}],"src":"made/"`: "does not declare",

		`"ops":[{"hand_over":{"module":"puppet","args":{"src":"a","ops":[{"source":{"option":"src"}}]}}}]`: "the task does not set",
	} {
		b.wantError(args, want)
		b.wantAbsent("made")
	}
}

func TestHandingOverGainsNoCapability(t *testing.T) {
	b := newBench(t, abi.CapRead)
	b.wantError(`"ops":[{"hand_over":{"module":"puppet","args":{"ops":[{"mkdir":{"path":"made"}}]}}}]`, `the capability "write"`)
	b.wantAbsent("made")
}

func TestCheckModeRefusesWrites(t *testing.T) {
	b := newBench(t, everything...)
	b.Check = true
	b.write("a", "old")
	for _, op := range []string{
		`{"write":{"path":"a"}}`, `{"remove":{"path":"a"}}`, `{"rename":{"from":"a","to":"made"}}`,
		`{"link":{"path":"a","target":"b"}}`, `{"change":{"path":"a","mode":0}}`, `{"mkdir":{"path":"made"}}`,
		`{"temp":{"dir":"."}}`, `{"fetch":{"option":"dest","path":"a"}}`,
		`{"hand_over":{"module":"puppet","args":{"ops":[{"write":{"path":"a"}}]}}}`,
	} {
		b.wantError(`"dest":"made","ops":[`+op+`]`, "in check mode")
	}
	if replies := b.replies(`"dest":"made","ops":[{"fetch":{"option":"dest","path":"a","peek":true}}]`); replies[0].File.Type != abi.Absent {
		t.Errorf("a peek gave %+v", replies[0])
	}
	b.wantFile("a", "old")
	b.wantAbsent("made")

	b.Plugin.Spec.Module.CheckMode = false
	if result := b.result(`"ops":[{"exec":{"argv":["mkdir","made"]}}]`); result.Value("skipped") != true {
		t.Error("a module without check mode was not skipped")
	}
	b.wantAbsent("made")
}

func TestALimitedHandOverGainsNoCapability(t *testing.T) {
	b := newBench(t, abi.CapRead)
	const handOver = `"ops":[{"hand_over":{"module":"puppet","limited":true,"args":{"ops":[%s]}}}]`
	b.result(fmt.Sprintf(handOver, `{"stat":{"path":"made"}}`))
	for op, lacking := range map[string]abi.Capability{
		`{"mkdir":{"path":"made"}}`:          abi.CapWrite,
		`{"exec":{"argv":["mkdir","made"]}}`: abi.CapExecute,
		`{"raw":{"command":"mkdir made"}}`:   abi.CapExecute,
	} {
		b.wantError(fmt.Sprintf(handOver, op), `the capability "`+string(lacking)+`"`)
		b.wantAbsent("made")
	}
}
