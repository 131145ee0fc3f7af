package inifile

import "testing"

// These are the edits in which Ansible also changes lines that the task does not mean.
func TestOtherLinesStay(t *testing.T) {
	for _, test := range []struct{ section, state, value, before, after string }{
		{"s", "present", "2", "[s]\r\nb=\xff\r\na = 1\r\n", "[s]\r\nb=\xff\r\na = 2\r\n"},
		{"s", "present", "1", "[s]\r\na = 1\r\n", "[s]\r\na = 1\r\n"},
		{"s", "present", "1", "[s]\r\na = 1\n", "[s]\r\na = 1\n"},
		{"s", "present", "1", "\uFEFF[s]\n", "\uFEFF[s]\na = 1\n"},
		{"", "present", "1", "\uFEFF[s]\n", "\uFEFFa = 1\n[s]\n"},
		{"s", "present", "x\n  y", "[s]\na = x\n  y\nb = 1\n", "[s]\na = x\n  y\nb = 1\n"},
		{"", "absent", "", "a = 1\n[r]\nb = 1\n", "[r]\nb = 1\n"},
	} {
		a := iniArgs{Section: test.section, State: test.state, Exclusive: true, ModifyInactive: true}
		if test.value != "" {
			a.setting = setting{Option: "a", Value: &test.value}
		}
		if got, _ := a.edit(test.before); got != test.after {
			t.Errorf("%q: got %q, want %q", test.before, got, test.after)
		}
	}
}
