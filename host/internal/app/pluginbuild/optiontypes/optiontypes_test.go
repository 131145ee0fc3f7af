package optiontypes_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/app/pluginbuild/optiontypes"
)

func manifestWith(t *testing.T, options string) *abi.Manifest {
	t.Helper()
	p := abi.Plugin{Name: "a.b.c", Kind: abi.KindModule}
	if err := json.Unmarshal([]byte("["+options+"]"), &p.Options); err != nil {
		t.Fatal(err)
	}
	return &abi.Manifest{Plugins: []abi.Plugin{p}}
}

func TestDeclarations(t *testing.T) {
	for option, want := range map[string]string{
		`"required": true`:                      `"x": string;`,
		`"type": "bool", "default": false`:      `"x": boolean;`,
		`"type": "raw", "default": null`:        `"x"?: Value;`,
		`"type": "bytes"`:                       `"x"?: number;`,
		`"choices": ["a", "b\""]`:               `"x"?: "a" | "b\"";`,
		`"choices": ["a", 1]`:                   `"x"?: string;`,
		`"type": "list"`:                        `"x"?: Array<Value>;`,
		`"type": "list", "elements": "list"`:    `"x"?: Array<Array<Value>>;`,
		`"type": "list", "elements": "int"`:     `"x"?: Array<number | bigint>;`,
		`"description": "Ends */\nno comment."`: `/** Ends *\/ no comment. */ "x"?: string;`,

		`"type": "list", "elements": "dict", "options": [{"name": "n", "type": "int"}]`: `"x"?: Array<{ "n"?: number | bigint; }>;`,
	} {
		declarations := optiontypes.Declarations(manifestWith(t, `{"name": "x", `+option+`}`))
		got := strings.Join(strings.Fields(string(declarations)), " ")
		if !strings.Contains(got, `module: { "a.b.c": { `+want+` }; };`) {
			t.Errorf("%s: want %s in\n%s", option, want, declarations)
		}
	}
}

func TestIntegers(t *testing.T) {
	m := manifestWith(t, `{"name": "a", "type": "int"}, {"name": "b", "type": "float"}, {"name": "c", "type": "bits"}`)
	if got := optiontypes.Integers(m)["module a.b.c"]; !slices.Equal(got, []string{"a", "c"}) {
		t.Errorf("got %v", got)
	}
}
