package connector

import (
	"cmp"
	"time"

	"github.com/playwarden/playwarden/host/internal/target/conn/option"
)

var (
	podmanHost      = option.New("ansible_host ansible_podman_host")
	podmanUser      = option.New("ansible_user")
	podmanProgram   = option.New("ansible_podman_executable ANSIBLE_PODMAN_EXECUTABLE defaults.podman_executable")
	podmanExtraArgs = option.New("ansible_podman_extra_args ANSIBLE_PODMAN_EXTRA_ARGS defaults.podman_extra_args")
	podmanEnv       = option.New("ansible_podman_extra_env")
	podmanDir       = option.New("ansible_podman_working_directory")
	podmanTimeout   = option.New("ansible_podman_timeout ANSIBLE_PODMAN_TIMEOUT defaults.podman_timeout")
)

func init() {
	register(&connector{name: "podman", collection: "containers.podman", resolve: func(s *option.Source) Route {
		container, user := instanceName(s, podmanHost), s.Text(podmanUser, remoteUser(s))
		args := joinWords(
			[]string{s.Text(podmanProgram, "podman")}, splitOption(s, podmanExtraArgs, ""), []string{"exec"},
			flag("--user", user), flags("--env", s.Environment(podmanEnv)), flag("--workdir", s.Text(podmanDir, "")),
			[]string{"-i", container, Shell(s)},
		)
		timeout := cmp.Or(time.Duration(s.Integer(podmanTimeout, 0))*time.Second, defaultTimeout(s))
		return Route{Endpoint: Endpoint{Host: container, User: user, Timeout: timeout, Dialer: program{args: args}}}
	}})
}
