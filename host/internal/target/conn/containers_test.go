package conn

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

// standIn notes its arguments up to the command line, and runs that here.
const standIn = `#!/bin/sh
{ printf %s "${0##*/}"; while [ $# -gt 2 ]; do printf ' %s' "$1"; shift; done; echo "${COLOUR:+ COLOUR=$COLOUR}"; } >"${0%/*}/log"
[ -e "${0%/*}/stopped" ] && { echo "it is not running" >&2; exit 125; }
[ -z "$KUBECONFIG" ] || cat $(echo "$KUBECONFIG" | tr : ' ') >"${0%/*}/config"
exec /bin/sh "$@"
`

func standIns(t *testing.T) (dir string) {
	if runtime.GOOS != "linux" {
		t.Skip("the agent needs Linux")
	}
	dir = t.TempDir()
	for _, name := range []string{"docker", "podman", "kubectl", "lxc", "incus", "chroot"} {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(standIn), 0o755))
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	t.Setenv("KUBECONFIG", "")
	return dir
}

// The arguments are those that the collections' plugins were seen to pass.
func TestConnectionsThroughPrograms(t *testing.T) {
	dir, remoteTmp := standIns(t), t.TempDir()
	env := value.MapOf("COLOUR", "red")
	p := newPool(t, Options{Config: settings(t, map[string]string{"K8S_AUTH_CONTEXT": "test"})})
	for want, v := range map[string]vars{
		"docker exec -i web.example.org /bin/sh": {"ansible_connection": "docker"},
		"docker --context x exec -u u -e COLOUR=red -w /w --privileged -i box /bin/sh": {
			"ansible_connection": "community.docker.docker", "ansible_host": "other", "ansible_docker_host": "box", "ansible_user": "u",
			"ansible_docker_extra_args": "--context x", "ansible_docker_extra_env": env, "ansible_docker_working_dir": "/w", "ansible_docker_privileged": true,
		},
		"podman --remote exec --user u --env COLOUR=red --workdir /w -i box /bin/sh": {
			"ansible_connection": "containers.podman.podman", "ansible_host": "box", "ansible_user": "u",
			"ansible_podman_extra_args": "--remote", "ansible_podman_extra_env": env, "ansible_podman_working_directory": "/w",
		},
		"kubectl --context test exec -i box -- /bin/sh": {"ansible_connection": "kubectl", "ansible_host": "box"},
		"kubectl --kubeconfig /k -n n --context test --server s --insecure-skip-tls-verify=true -v1 exec -i pod -c c -- /bin/sh COLOUR=red": {
			"ansible_connection": "kubernetes.core.kubectl", "ansible_kubectl_pod": "pod", "ansible_kubectl_container": "c",
			"ansible_kubectl_namespace": "n", "ansible_kubectl_config": "/k", "ansible_kubectl_server": "s",
			"ansible_kubectl_verify_ssl": false, "ansible_kubectl_extra_args": "-v1", "ansible_kubectl_local_env_vars": env,
		},
		"lxc exec local:web -- /bin/sh":                     {"ansible_connection": "lxd"},
		"lxc --project p exec far:box -- /bin/su u":         {"ansible_connection": "community.general.lxd", "ansible_lxd_host": "box", "ansible_lxd_remote": "far", "ansible_lxd_project": "p", "ansible_user": "u"},
		"incus --project default exec local:web -- /bin/sh": {"ansible_connection": "community.general.incus"},
		"chroot /srv/root /bin/sh":                          {"ansible_connection": "chroot", "ansible_host": "/srv/root", "ansible_chroot_disable_root_check": true},
	} {
		v["ansible_remote_tmp"] = remoteTmp
		target := must(p.Target(Keywords{Host: "web.example.org"}, v.lookup))
		roundTripFile(t, target, filepath.Join(remoteTmp, "file"), 300_000)
		if got := strings.TrimSpace(string(must(os.ReadFile(dir + "/log")))); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestAStoppedContainerIsUnreachable(t *testing.T) {
	check(t, os.WriteFile(standIns(t)+"/stopped", nil, 0o644))
	v := vars{"ansible_connection": "docker", "ansible_become": true}
	wantUnreachable(t, pingError(t, must(newPool(t, Options{}).Target(Keywords{Host: "box"}, v.lookup))), "cannot reach box with docker: it is not running")
}

func TestKubectlSecretsAreNoArguments(t *testing.T) {
	dir, tmp := standIns(t), t.TempDir()
	var secrets []string
	p := newPool(t, Options{Secret: func(text string) { secrets = append(secrets, text) }})
	v := vars{
		"ansible_connection": "kubectl", "ansible_kubectl_token": "t0ken", "ansible_remote_tmp": t.TempDir(),
		"ansible_kubectl_kubeconfig": value.MapOf("current-context", "mine"),
	}
	must(builtAgent())
	t.Setenv("TMPDIR", tmp)
	wantOutput(t, must(p.Target(Keywords{Host: "pod"}, v.lookup)), "echo in", "in")
	p.Close()
	args, config := string(must(os.ReadFile(dir+"/log"))), string(must(os.ReadFile(dir+"/config")))
	if args != "kubectl --user playwarden exec -i pod -- /bin/sh\n" || !strings.Contains(config, `"token":"t0ken"`) || !strings.Contains(config, `"mine"`) {
		t.Errorf("the arguments are %q, and the configuration is %q", args, config)
	}
	if left := must(os.ReadDir(tmp)); len(left) > 0 || len(secrets) != 1 {
		t.Errorf("%v is left, and the secrets are %q", left, secrets)
	}
}
