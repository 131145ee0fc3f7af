package argspec_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/argspec"
)

func parse(t *testing.T, text string) any {
	t.Helper()
	v, err := value.ParseJSON([]byte(text))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return v
}

func spec(t *testing.T, text string) *abi.Plugin {
	t.Helper()
	plugin := &abi.Plugin{Name: "acme.tools.demo"}
	if err := json.Unmarshal([]byte(text), plugin); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return plugin
}

func TestConvert(t *testing.T) {
	const refused = ""
	for to, cases := range map[abi.Type]map[string]string{
		abi.TypeString: {`true`: `'True'`, `1.5`: `'1.5'`, `[1,"a"]`: `"[1, 'a']"`, `null`: `None`},
		abi.TypeBool:   {`" Yes "`: `True`, `0`: `False`, `1.0`: `True`, `2`: refused, `""`: refused},
		abi.TypeInt: {`"1.0"`: `1`, `" 1 "`: `1`, `"1e3"`: `1000`, `"1_0"`: `10`, `"010"`: `10`, `2.0`: `2`,
			`1.5`: refused, `"0x10"`: refused, `""`: refused, `"inf"`: refused},
		abi.TypeFloat: {`true`: `1.0`, `"2"`: `2.0`, `"x"`: refused},
		abi.TypeList:  {`""`: `['']`, `"a, b"`: `['a', ' b']`, `1`: `['1']`, `{}`: refused},
		abi.TypeDict: {`"a=1, b=\"x y\" c=d=e"`: `{'a': '1', 'b': 'x y', 'c': 'd=e'}`, `"{\"a\": 1}"`: `{'a': 1}`,
			`"{'a': True, 'b': (None, 'True \"x\"'),}"`: `{'a': True, 'b': [None, 'True "x"']}`,
			`"a=1 b"`: refused, `""`: refused, `"{"`: refused, `[]`: refused},
		abi.TypeRaw:   {`420`: `420`, `"0644"`: `'0644'`},
		abi.TypeJSON:  {`" x "`: `'x'`, `{"a":[1,2]}`: `'{"a": [1, 2]}'`, `1`: refused},
		abi.TypeBytes: {`"1K"`: `1024`, `"1.5 MB"`: `1572864`, `"1 kilobyte"`: `1024`, `"2.5"`: `2`, `"1Mb"`: refused},
		abi.TypeBits:  {`"1Mb"`: `1048576`, `"1MB"`: refused},
	} {
		for input, want := range cases {
			got, err := argspec.Convert(&abi.Option{Name: "a", Type: to}, parse(t, input))
			if (err != nil) != (want == refused) || err == nil && value.Repr(got) != want {
				t.Errorf("%s as %s = %s, %v; want %q", input, to, value.Repr(got), err, want)
			}
		}
	}
}

func TestValidate(t *testing.T) {
	const ab = `"options":[{"name":"a"},{"name":"b"}]`
	const nested = `{"options":[{"name":"a","type":"list","elements":"dict","options":[
		{"name":"b","required":true},{"name":"c","type":"int","default":"3"}]}]}`
	for _, c := range []struct{ spec, args, want string }{
		{`{"options":[{"name":"a","aliases":["b","c"]}]}`, `{"c":3,"a":1,"b":2}`, `{'a': '3'}`},
		{`{"options":[{"name":"a","default":"x"},{"name":"b"}]}`, `{"a":null,"b":null}`, `{'a': ''}`},
		{`{"options":[{"name":"a","type":"bool","default":true}]}`, `{"a":null}`, `a must be true or false, not null`},
		{`{"options":[{"name":"a","choices":["yes","no","safe"]}]}`, `{"a":true}`, `{'a': 'yes'}`},
		{`{"options":[{"name":"a","type":"list","choices":["x"]}]}`, `{"a":"x,y"}`, `a must be one of x, not 'y'`},
		{`{"options":[{"name":"a","type":"list","elements":"int"}]}`, `{"a":"1,2"}`, `{'a': [1, 2]}`},
		{`{"options":[{"name":"b","required":true},{"name":"a","required":true}]}`, `{}`, `missing required arguments: a, b`},
		{nested, `{"a":["b=1"]}`, `{'a': [{'b': '1', 'c': 3}]}`},
		{nested, `{"a":[{"d":1}]}`, `demo has no parameter "a.d"; missing required arguments: b found in a`},
		{`{` + ab + `,"mutually_exclusive":[["a","b"]]}`, `{"a":null,"b":1}`, `a and b are mutually exclusive: give only one`},
		{`{"options":[{"name":"a","default":1},{"name":"b"}],"mutually_exclusive":[["a","b"]]}`, `{"b":2}`, `{'a': '1', 'b': '2'}`},
		{`{` + ab + `,"required_together":[["a","b"]]}`, `{"a":1}`, `b must be given together with a`},
		{`{` + ab + `,"required_one_of":[["a","b"]]}`, `{}`, `one of the following is required: a, b`},
		{`{` + ab + `,"required_if":[{"option":"a","value":"x","requires":["b"]}]}`, `{"a":"x"}`, `a is x, which requires: b`},
		{`{` + ab + `,"required_if":[{"option":"a","value":"x","requires":["b"]}]}`, `{"a":"y"}`, `{'a': 'y'}`},
		{`{` + ab + `,"required_by":{"a":["b"]}}`, `{"a":1,"b":null}`, `a requires: b`},
		{`{"options":[{"name":"a","type":"bool","default":false,"unsupported":"no"}]}`, `{"a":"no"}`, `{'a': False}`},
		{`{"options":[{"name":"a","unsupported":"no"}]}`, `{"a":1}`, `the parameter "a" of demo is not supported`},
	} {
		result, err := argspec.Validate("demo", spec(t, c.spec), parse(t, c.args).(*value.Map), diag.Pos{})
		got := value.Repr(result.Args)
		if err != nil {
			got = strings.Join(argspec.Problems(err), "; ")
		}
		if got != c.want {
			t.Errorf("%s against %s:\n got %s\nwant %s", c.args, c.spec, got, c.want)
		}
	}
}

func written(key string, v any) *value.Map {
	file := &diag.File{Path: "site.yml", Text: "  " + key + ": " + value.Str(v) + "\n"}
	args := value.NewMap(1)
	args.SetAt(key, v, diag.Pos{File: file, Line: 1, Col: 3}, diag.Pos{})
	return args
}

func TestErrorPointsAtTheKey(t *testing.T) {
	_, err := argspec.Validate("copy", spec(t, `{"options":[{"name":"dest"}]}`), written("destination", "/x"), diag.Pos{})
	want := "site.yml:1:3: copy has no parameter \"destination\"\n    1 |   destination: /x\n      |   ^\nhint: did you mean \"dest\"?"
	if got := diag.Format(err); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestSecretsAreReportedAndNeverQuoted(t *testing.T) {
	for _, option := range []string{`"type":"int"`, `"choices":["a"]`, `"unsupported":"no"`} {
		plugin := spec(t, `{"options":[{"name":"pin","secret":true,`+option+`}]}`)
		result, err := argspec.Validate("demo", plugin, written("pin", "hunter2"), diag.Pos{})
		if err == nil || strings.Contains(diag.Format(err), "hunter2") || !slices.Equal(result.Secrets, []string{"hunter2"}) {
			t.Errorf("%s: secrets %q, error %s", option, result.Secrets, diag.Format(err))
		}
	}
}

func TestRefusedLeavesTemplatesForLater(t *testing.T) {
	plugin := spec(t, `{"options":[{"name":"a","aliases":["b"],"unsupported":"use c"}]}`)
	if err := argspec.Refused(plugin, written("b", 1)); err == nil || !strings.Contains(diag.Format(err), "hint: use c") {
		t.Errorf("a literal gave %v", err)
	}
	if err := argspec.Refused(plugin, value.MapOf("a", value.Trust("{{ omit }}", diag.Pos{}))); err != nil {
		t.Errorf("a template gave %v", err)
	}
}

func TestFromAnsible(t *testing.T) {
	plugin, err := argspec.FromAnsible(parse(t, `{"port":{"type":"int","default":80,"description":"x"},"extra":{"type":"jsonarg"},
		"tls":{"type":"dict","options":{"key":{},"cert":null},"required_together":[["key","cert"]]}}`).(*value.Map))
	if err != nil {
		t.Fatal(err)
	}
	result, err := argspec.Validate("web", plugin, parse(t, `{"tls":{"key":"k"}}`).(*value.Map), diag.Pos{})
	want := []string{"cert must be given together with key found in tls"}
	if got := argspec.Problems(err); !slices.Equal(got, want) || result.Args.Value("port") != 80 {
		t.Errorf("got %q and %s", got, value.Repr(result.Args))
	}
	// An unknown type does harm only once its option is set.
	misspelt, err := argspec.FromAnsible(value.MapOf("a", value.MapOf("type", "string")))
	if err != nil {
		t.Fatal(err)
	}
	_, unset := argspec.Validate("web", misspelt, value.NewMap(0), diag.Pos{})
	_, set := argspec.Validate("web", misspelt, value.MapOf("a", "x"), diag.Pos{})
	if unset != nil || set == nil {
		t.Errorf("an unknown type gave %v when unset, and %v when set", unset, set)
	}
}
