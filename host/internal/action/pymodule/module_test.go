package pymodule

import (
	"fmt"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

func TestScanImports(t *testing.T) {
	for text, want := range map[string]string{
		"import a.b as c, d": "a.b[] d[]",
		"from a . b import (\n  c as d,  # import no\n  e,\n)":   "a.b[c e]",
		"from a import \\\r\n  b\r\nfrom a import *\r\n":         "a[b] a[]",
		"from . import a\nfrom ...b.c import d\nfrom .import e":  ".[a] ...b.c[d] .[e]",
		"try: import a; import b\nexcept E: from c import d":     "a[] b[] c[d]",
		"def f():\n\tif x:\n\t\timport a":                        "a[]",
		"'''\nimport no\n\\''' '''\nx = \"import no\"\nimport a": "a[]",
		"x = '' # it's (\nimport a\ny = 'open\nimport b":         "a[] b[]",
		"x = {1: 2,\n 3: 4}\nraise E from e\nimportant = 1":      "",
		"from import\nimport\n) \\":                              "[]",
	} {
		var got []string
		for _, s := range scanImports(text) {
			got = append(got, fmt.Sprint(strings.Repeat(".", s.dots), s.module, s.names))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q imports %q, want %q", text, got, want)
		}
	}
}

func TestStyles(t *testing.T) {
	for _, c := range []struct {
		text   string
		style  Style
		python bool
	}{
		{"\x7fELF\x00 WANT_JSON", Binary, false},
		{"from ansible.module_utils.basic import AnsibleModule # WANT_JSON", Python, true},
		{"from ansible.module_utils import basic", Python, true},
		{"import ansible_collections.a.b.plugins.module_utils.c", Python, true},
		{"from ..module_utils.c import d", Python, true},
		{"#!/usr/bin/python\n" + commonMark + "\nmain()", Python, true},
		{"#!powershell\n#AnsibleRequires -CSharpUtil Ansible.Basic", PowerShell, false},
		{"#!/usr/bin/ruby\n" + jsonArgsMark + " WANT_JSON", JSONArgs, false},
		{"#!/usr/bin/env python3\n# WANT_JSON\nimport json", WantJSON, true},
		{"#!/bin/sh\n# é, and no: from ansible.module_utils import basic", OldStyle, false},
		{"", OldStyle, false},
	} {
		if m := newModule("m", "m", "m", []byte(c.text)); m.Style != c.style || m.NeedsPython() != c.python {
			t.Errorf("%q has style %d, and needs Python: %t", c.text, m.Style, m.NeedsPython())
		}
	}
}

func TestWhatIsPreloaded(t *testing.T) {
	for text, want := range map[string]string{
		"import csv, requests\ntry:\n  from xml.etree import ElementTree": "[csv xml.etree xml.etree.ElementTree]",
		"import csv\ndef f():\n  import ssl":                              "[csv]",
		"import yaml\nfrom . import csv\nprint(sys.path == [])":           "[yaml]",
		"sys.path.insert(0, 'own')\nimport yaml":                          " bare[]",
		"sys.path[:0] = ['own']\nimport yaml":                             " bare[]",
		"import csv\ndef f():\n  install()\n  import pkg_resources":       " bare[]",
	} {
		kind, preload := warmth(nil, map[string]unit{"m": {source: newSource([]byte(text))}})
		if got := fmt.Sprint(strings.TrimPrefix(kind, hashOf(nil)), preload); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestResults(t *testing.T) {
	for output, want := range map[string]string{
		`{"a": 1}`:                              `{'a': 1, 'changed': False}`,
		"motd\r\n[1]\r\n  {\r\n\"a\": 1}\r\n\n": `{'a': 1, 'changed': False}`,
		"{}\nbye":                               `'warnings': ['the module m printed junk after the JSON data: bye']`,
		"":                                      `'msg': 'the module m printed no JSON object: last', 'module_stdout': '', 'module_stderr': 'first\nlast\n', 'rc': 3`,
		"[{}]":                                  `printed no JSON object`,
		"{}\n{}":                                `printed broken JSON`,
		`{"rc": 2}`:                             `'failed': True`,
		`{"a": [{"_ansible_diff": 1, "b": 2}]}`: `{'a': [{'b': 2}], 'changed': False}`,
		`{"ansible_facts": {"ansible_host": "x", "discovered_interpreter_python": "y"}}`: `{'ansible_facts': {}, `,
		`{"warnings": [{"event": {"msg": "new"}}, "old"]}`:                               `'warnings': ['new', 'old']`,
		`{"deprecations": [{"event": {"msg": "gone"}, "date": "2030-01-01"}]}`:           `[{'msg': 'gone', 'collection_name': None, 'date': '2030-01-01'}]`,
		`{"failed": true, "exception": {"event": {"msg": "why"}}}`:                       `'msg': 'why'`,
	} {
		result, err := resultOf("m", &abi.Exit{Code: 3, Stdout: []byte(output), Stderr: []byte("first\nlast\n")}, value.NewMap(0))
		if err != nil || !strings.Contains(value.Repr(result), want) {
			t.Errorf("%q gives %s and %v, want %s", output, value.Repr(result), err, want)
		}
	}
}
