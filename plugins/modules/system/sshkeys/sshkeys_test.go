package sshkeys

import "testing"

func TestParseUserKey(t *testing.T) {
	for line, want := range map[string]userKey{
		`command="echo \" ssh-rsa x",no-pty ssh-ed25519 AAAA me`: {`command="echo \" ssh-rsa x",no-pty`, "ssh-ed25519", "AAAA", "me"},
		"\tssh-rsa AAAA 5\"  disk\r\n":                           {"", "ssh-rsa", "AAAA", `5" disk`},
		`command="open ssh-rsa AAAA`:                             {},
		"# ssh-rsa AAAA":                                         {},
		"":                                                       {},
	} {
		if got, _ := parseUserKey(line); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}

func TestOtherAuthorizedKeysStay(t *testing.T) {
	const others = "\nno-pty   ssh-rsa B\r\n# \xff\n# \xff\nssh-rsa B\n"
	a := authorizedArgs{State: "present"}
	if got := a.edit("ssh-rsa A old\n"+others, []userKey{{"", "ssh-rsa", "A", "new"}}); got != others+"ssh-rsa A new\n" {
		t.Errorf("got %q", got)
	}
}

func TestKnownHostsEdit(t *testing.T) {
	for _, test := range []struct{ key, before, after string }{
		{"h t A", "* t B\n", "* t B\nh t A\n"},
		{"h t A", "h t B\nh t A\n", "h t A\n"},
		{"h t A", "g t A", "g t A\nh t A\n"},
		{"@cert-authority h t A", "h t B\n@cert-authority h t B\n", "h t B\n@cert-authority h t B\n@cert-authority h t A\n"},
		{"# scan\nh t A\nh u B", "h t A\nh u C\n", "h t A\n# scan\nh u B\n"},
		{"# scan\nh t A\nh u B", "h t A\nh u B\n", "h t A\nh u B\n"},
	} {
		a := knownArgs{Name: "h", Key: &test.key, State: "present"}
		keys, err := a.keys()
		if got := a.edit(test.before, keys); got != test.after || err != nil {
			t.Errorf("%q into %q: got %q, %v; want %q", test.key, test.before, got, err, test.after)
		}
	}
}
