package connector

import (
	"cmp"
	"strings"

	"github.com/playwarden/playwarden/host/internal/target/conn/option"
)

// Incus is a fork of LXD, and its connection differs only in names.
func init() {
	registerLXD("lxd", "lxc", "")
	registerLXD("incus", "incus", "default")
}

func registerLXD(name, client, defaultProject string) {
	var (
		hostOption    = option.New("ansible_host ansible_" + name + "_host")
		userOption    = option.New("ansible_user")
		shellOption   = option.New("ansible_executable ansible_" + name + "_executable")
		projectOption = option.New("ansible_" + name + "_project")
		remoteOption  = option.New("ansible_" + name + "_remote")
		suOption      = option.New(name + "_become_method")
	)
	register(&connector{name: name, collection: "community.general", resolve: func(s *option.Source) Route {
		instance, _, _ := strings.Cut(instanceName(s, hostOption), ".") // The host may be named with its domain.
		instance = s.Text(remoteOption, "local") + ":" + instance
		user := cmp.Or(s.Text(userOption, remoteUser(s)), "root")
		shell := []string{s.Text(shellOption, "/bin/sh")}
		if user != "root" {
			shell = []string{s.Text(suOption, "/bin/su"), user}
		}
		args := joinWords([]string{client}, flag("--project", s.Text(projectOption, defaultProject)), []string{"exec", instance, "--"}, shell)
		return Route{Endpoint: Endpoint{Host: instance, User: user, Timeout: defaultTimeout(s), Dialer: program{args: args}}}
	}})
}
