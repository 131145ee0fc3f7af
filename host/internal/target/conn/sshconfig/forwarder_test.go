package sshconfig

import (
	"strings"
	"testing"

	"github.com/playwarden/playwarden/internal/testing/testneed"
)

func TestOnlyAPlainForwarderIsRecognised(t *testing.T) {
	testneed.Program(t, "/usr/bin/ssh")
	t.Setenv("PATH", "/usr/bin")
	t.Setenv("HOME", "/home/ada")
	for command, want := range map[string]string{
		"ssh -W %h:%p -q gate":                    "gate -q",
		"ssh -qW%h:%p %r@gate":                    "bo@gate -q",
		"/usr/bin/ssh gate -p2200 -W '[%h]:%p'":   "gate -p 2200",
		"ssh -i ~/key -o 'User cy' -W %h:%p gate": "gate -i /home/ada/key -o User cy",
		"ssh -W elsewhere:%p gate":                "",
		"ssh -W %h:2222 gate":                     "",
		"ssh gate nc %h %p":                       "",
		"ssh -W %h:%p gate true":                  "",
		"ssh -W %h:%p $GATE":                      "",
		"ssh -W %h:%p gate 2>/dev/null":           "",
		"ssh -W %h:%p -O check gate":              "",
		"ssh -W %h:%p -I token.so gate":           "",
		"ssh -W %h:%p ssh://gate:2200":            "",
		"env ssh -W %h:%p gate":                   "",
		"none":                                    "",
	} {
		host := &Host{Name: "web", User: "bo", Port: 22, options: options{"proxycommand": {command}}}
		args, destination, ok := host.Forwarder()
		if got := strings.Join(append([]string{destination}, args...), " "); got != want || ok != (want != "") {
			t.Errorf("%s: got %q, %v, want %q", command, got, ok, want)
		}
	}
}
