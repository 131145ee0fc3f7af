package main

import (
	"strings"
	"testing"
)

func TestPassages(t *testing.T) {
	// A name that ends in a slash is a folder.
	for names, want := range map[string]string{
		"./ ./a a.b/c":     "a.b",
		"/etc/a/b":         "etc/a etc",
		"a/ a/b":           "a",
		"a/ a/b a/c/d":     "a a/c",
		"a/../../b":        "refused",
		"link link/file":   "refused",
		"./link link/a/b/": "refused",
		"a/ a a/b":         "refused",
	} {
		var members []member
		for name := range strings.FieldsSeq(names) {
			members = append(members, member{name: name, folder: strings.HasSuffix(name, "/")})
		}
		folders, err := passages(members)
		got := strings.Join(folders, " ")
		if err != nil {
			got = "refused"
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", names, got, want)
		}
	}
}

func TestParseListed(t *testing.T) {
	for line, want := range map[string]member{
		`drwxr-xr-x 0/0 0 2020-01-01 00:00 "a b/"`:                 {name: "a b/", folder: true},
		`lrwxrwxrwx 0/0 0 2020-01-01 00:00 "/\"\n\303\251" -> "x"`: {name: "\"\né"},
		`-rw-r--r-- 0/0 1 2020-01-01 00:00 "é?\?\\"`:               {name: `é??\`},
	} {
		if got, err := parseListed(line + "\n"); err != nil || got != want {
			t.Errorf("%s: got %+v, %v", line, got, err)
		}
	}
	if _, err := parseListed("name\n"); err == nil {
		t.Error("a name without quotes was accepted")
	}
}
