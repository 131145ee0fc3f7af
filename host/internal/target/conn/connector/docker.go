package connector

import (
	"time"

	"github.com/playwarden/playwarden/host/internal/target/conn/option"
)

var (
	dockerHost       = option.New("ansible_host ansible_docker_host")
	dockerUser       = option.New("ansible_user ansible_docker_user")
	dockerExtraArgs  = option.New("ansible_docker_extra_args docker_connection.extra_cli_args")
	dockerEnv        = option.New("ansible_docker_extra_env")
	dockerDir        = option.New("ansible_docker_working_dir ANSIBLE_DOCKER_WORKING_DIR docker_connection.working_dir")
	dockerPrivileged = option.New("ansible_docker_privileged ANSIBLE_DOCKER_PRIVILEGED docker_connection.privileged")
	dockerTimeout    = option.New("ansible_docker_timeout ANSIBLE_DOCKER_TIMEOUT docker_connection.timeout")
)

func init() {
	register(&connector{name: "docker", collection: "community.docker", resolve: func(s *option.Source) Route {
		container, user := instanceName(s, dockerHost), s.Text(dockerUser, remoteUser(s))
		options := append(flag("-u", user), flags("-e", s.Environment(dockerEnv))...)
		options = append(options, flag("-w", s.Text(dockerDir, ""))...)
		if s.Boolean(dockerPrivileged, false) {
			options = append(options, "--privileged")
		}
		args := joinWords([]string{"docker"}, splitOption(s, dockerExtraArgs, ""), []string{"exec"}, options, []string{"-i", container, Shell(s)})
		timeout := time.Duration(s.Integer(dockerTimeout, int(defaultTimeout(s)/time.Second))) * time.Second
		return Route{Endpoint: Endpoint{Host: container, User: user, Timeout: timeout, Dialer: program{args: args}}}
	}})
}
