package plan

import (
	"reflect"
	"testing"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action/modcall"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
)

func callOf(onOverlay bool) *modcall.Call {
	spec := &abi.Plugin{Capabilities: []abi.Capability{abi.CapExecute}, Module: abi.ModuleSpec{Overlay: onOverlay}}
	return &modcall.Call{Plugin: &plugin.Plugin{Spec: spec}, Check: !onOverlay}
}

// Reflection finds the operations, so that one which the ABI gains is held to this too.
func TestNoOperationThatMayChangeLeavesTheOverlay(t *testing.T) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[abi.Op]()) {
		if field.Type.Kind() != reflect.Pointer {
			continue
		}
		var op abi.Op
		reflect.ValueOf(&op).Elem().FieldByIndex(field.Index).Set(reflect.New(field.Type.Elem()))
		if new(item).routeOf(op, callOf(true)) == toTarget && ops.Inspect(op).Effect != ops.Looks {
			t.Errorf("%s reaches the target", field.Name)
		}
	}
}

func TestWhichProgramsAndRequestsPass(t *testing.T) {
	for name, c := range map[string]struct {
		op                     abi.Op
		onOverlay, inCheckMode route
	}{
		"a program":                  {abi.Op{Exec: &abi.Exec{}}, withhold, toTarget},
		"a program that looks":       {abi.Op{Exec: &abi.Exec{Looks: true}}, toTarget, toTarget},
		"a program that says both":   {abi.Op{Exec: &abi.Exec{Looks: true, Writes: []string{"/x"}}}, withhold, withhold},
		"a job":                      {abi.Op{Exec: &abi.Exec{Looks: true, Job: &abi.Job{}}}, withhold, withhold},
		"a GET":                      {abi.Op{HTTP: &abi.HTTP{}}, withhold, toTarget},
		"a POST":                     {abi.Op{HTTP: &abi.HTTP{Method: "POST"}}, withhold, withhold},
		"a POST that looks":          {abi.Op{HTTP: &abi.HTTP{Method: "POST", Looks: true}}, toTarget, toTarget},
		"a download":                 {abi.Op{HTTP: &abi.HTTP{Looks: true, Beside: "/x"}}, withhold, withhold},
		"a command line":             {abi.Op{Raw: &abi.Raw{}}, withhold, withhold},
		"a transfer":                 {abi.Op{Rsync: &abi.Rsync{}}, withhold, withhold},
		"a copy to the controller":   {abi.Op{Fetch: &abi.Fetch{}}, withhold, withhold},
		"a peek at that destination": {abi.Op{Fetch: &abi.Fetch{Peek: true}}, toTarget, toTarget},
	} {
		onOverlay, inCheckMode := new(item).routeOf(c.op, callOf(true)), new(item).routeOf(c.op, callOf(false))
		if onOverlay != c.onOverlay || inCheckMode != c.inCheckMode {
			t.Errorf("%s takes the routes %d and %d, and should take %d and %d", name, onOverlay, inCheckMode, c.onOverlay, c.inCheckMode)
		}
	}
}
