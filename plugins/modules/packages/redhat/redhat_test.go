package redhat

import (
	"cmp"
	"fmt"
	"testing"
)

func TestCompareLabels(t *testing.T) {
	ascending := []string{"1.0~rc1", "1.0", "1.0^git1", "1.0a", "1.0b", "1.0.1", "1.2", "1.10"}
	for i, a := range ascending {
		for j, b := range ascending {
			if got := compareLabels(a, b); got != cmp.Compare(i, j) {
				t.Errorf("compareLabels(%q, %q) = %d", a, b, got)
			}
		}
	}
}

func TestSpecs(t *testing.T) {
	b := build{name: "foo", epoch: "2", version: "1.5", release: "3.el9", arch: "x86_64"}
	for spec, want := range map[string]bool{
		"foo": true, "foo.x86_64": true, "foo-1.5": true, "foo-2:1.5-3.el9.x86_64": true, "foo-1.*": true, "f?o": true,
		"foo >= 1.5": true, "foo < 1.10": true, "foo = 1.5": true,
		"foo.i686": false, "foo-1": false, "foo-*": false, "fo": false, "foo > 1.5": false, "foo >= 3:1": false,
	} {
		if b.is(spec) != want {
			t.Errorf("is(%q) = %t", spec, !want)
		}
	}
}

func TestParseTransaction(t *testing.T) {
	coming, going := parseTransaction(`Dependencies resolved.
==========
 Package   Arch    Version Repo Size
==========
Installing group/module packages:
 a-name-too-long-for-its-column
           noarch  3:1.0-1 lab  6.2 k
     replacing  old.noarch 1-1
Upgrading:
 foo       x86_64  2.0-1   lab  5.9 k
   replacing foo x86_64 1.0-1 lab 4.0 B
Removing unused dependencies:
 bar       noarch  1-1     @lab   4
Skipping packages with broken dependencies:
 broken    noarch  1-1     lab    4

Transaction Summary:
 Installing:         1 package
`, []build{{name: "foo", version: "1.0", release: "1", arch: "x86_64"}, {name: "foo", version: "1.0", release: "1", arch: "i686"}})
	const want = "[a-name-too-long-for-its-column-3:1.0-1.noarch foo-2.0-1.x86_64] [foo-1.0-1.x86_64 bar-1-1.noarch]"
	if got := fmt.Sprint(coming, going); got != want {
		t.Errorf("got %s", got)
	}
}

func TestRepoFile(t *testing.T) {
	sections, err := parseRepoFile("# note\n[b]\nName: B\nbaseurl=http://one\n  http://two\n\n[a]\nenabled = 1\n")
	if got := formatRepoFile(sections); err != nil || got != "[b]\nname = B\nbaseurl = http://one\n\thttp://two\n\n[a]\nenabled = 1\n\n" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := parseRepoFile("enabled=1\n"); err == nil {
		t.Error("a setting outside a repository was accepted")
	}
}
