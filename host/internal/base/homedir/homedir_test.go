package homedir

import (
	"os/user"
	"strings"
	"testing"
)

func TestExpand(t *testing.T) {
	root, err := user.Lookup("root")
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", "/home/me/")
	for path, want := range map[string]string{
		"~": "/home/me", "~/": "/home/me/", "~/link/../a": "/home/me/link/../a", "a/~": "a/~", "": "",
		"~root/a": strings.TrimRight(root.HomeDir, "/") + "/a", "~no-such-user/a": "~no-such-user/a",
	} {
		if got := Expand(path); got != want {
			t.Errorf("%q gives %q, not %q", path, got, want)
		}
	}
	if got := ExpandWith("~", "/") + " " + ExpandWith("~/a", "/"); got != "/ /a" {
		t.Errorf("with / for a home: %q", got)
	}
}
