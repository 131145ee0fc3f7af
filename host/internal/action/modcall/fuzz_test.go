package modcall

import (
	"slices"
	"testing"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/internal/testing/testfuzz"
)

// No result that is accepted has a key that steers the engine.
func FuzzResult(f *testing.F) {
	testfuzz.Seed(f,
		`{"changed":1,"rc":"2","stdout":"a\nb\ud83d","warnings":[{"a":1e400}],"add_host":{},"_ansible_no_log":false}`,
		`{"ansible_facts":{"ansible_host":"x","ansible_become":true,"mine":[[[-0.0,123456789012345678901234567890]]]}}`,
	)
	f.Fuzz(func(t *testing.T, output []byte) {
		result, err := parseResult("test", output, nil, new(bulk))
		if err != nil {
			return
		}
		facts, _ := result.Value("ansible_facts").(*value.Map)
		steers := slices.ContainsFunc([]string{"ansible_host", "ansible_become"}, func(name string) bool { return facts.Has(name) })
		if _, isBool := result.Value("changed").(bool); !isBool || steers || result.Has("add_host") || result.Has("_ansible_no_log") {
			t.Errorf("%q gave %s", output, value.Repr(result))
		}
	})
}
