package options

import (
	"encoding/json"
	"reflect"
	"testing"
)

type base struct{ MaxAge int }

type rule struct{ DestPort int }

type args struct {
	base
	SSHKeyFile string
	Tagged     string `json:"dry_run"`
	DryRun     string
	Rules      []*rule
	ByName     map[string]rule
	Raw        json.RawMessage
	Any        any
}

func TestDecoder(t *testing.T) {
	for text, want := range map[string]args{
		`{"ssh_key_file": "a", "max_age": 1, "dry_run": "b", "no_field": 1}`:  {base: base{1}, SSHKeyFile: "a", Tagged: "b"},
		`{"rules": [{"dest-port": 2}], "by_name": {"a_b": {"dest_port": 3}}}`: {Rules: []*rule{{2}}, ByName: map[string]rule{"a_b": {3}}},
		`{"raw": {"z_z":"<","a":1.0}, "any": {"a_b": 1}}`:                     {Raw: json.RawMessage(`{"z_z":"<","a":1.0}`), Any: map[string]any{"a_b": 1.0}},
		`{"any": [9007199254740992, 9007199254740993, {"a": -100000000000000000000, "b": 0.5}]}`: {
			Any: []any{9007199254740992.0, json.Number("9007199254740993"), map[string]any{"a": json.Number("-100000000000000000000"), "b": 0.5}},
		},
	} {
		var got args
		if err := Decoder[args]()([]byte(text), &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s gave %#v and %v", text, got, err)
		}
	}
	for _, text := range []string{`{"max_age": 100000000000000000000}`, `{"ssh_key_file": 1}`, `["a_b"]`} {
		if err := Decoder[args]()([]byte(text), new(args)); err == nil {
			t.Errorf("%s gave no error", text)
		}
	}
}
