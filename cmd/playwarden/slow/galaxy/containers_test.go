//go:build slow

package galaxy

import (
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"github.com/playwarden/playwarden/internal/testing/testgalaxy"
	"github.com/playwarden/playwarden/internal/testing/testneed"
)

// withPodman gives Podman folders that end with the script, and an image named busybox.
const withPodman = `set -e
for dir in /var/lib /run /dev/shm; do mount -t tmpfs tmpfs $dir; done
export CONTAINERS_CONF=/run/containers.conf CONTAINERS_STORAGE_CONF=/run/storage.conf
cat >$CONTAINERS_CONF <<END
[containers]
netns = "none"
default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "none"
END
printf '[storage]\ndriver = "vfs"\nrunroot = "/run/storage"\ngraphroot = "/var/lib/storage"\n' >$CONTAINERS_STORAGE_CONF
mkdir -p /run/image/bin /run/image/etc; mkdir -m 1777 /run/image/tmp
cp "$(command -v busybox)" /run/image/bin; chroot /run/image /bin/busybox --install -s /bin
tar -C /run/image -c . | podman import -q - localhost/busybox
trap 'podman rm -af -t 0' EXIT
"$@"
`

func runWithPodman(t *testing.T, name string) {
	testneed.Root(t)
	for _, program := range []string{"podman", "runc", "busybox"} {
		testneed.Program(t, program)
	}
	if exec.Command("unshare", "-mpf", "true").Run() != nil {
		testneed.Missing(t, "namespaces")
	}
	cgroup := "playwarden-test-" + name + "-" + strconv.Itoa(os.Getpid())
	t.Cleanup(func() {
		for range 100 { // A cgroup is busy for a moment after its last process.
			if exec.Command("find", "/sys/fs/cgroup", "-depth", "-type", "d", "-path", "*/"+cgroup+"*", "-delete").Run() == nil {
				return
			}
			time.Sleep(100 * time.Millisecond)
		}
	})
	server := testgalaxy.New(t)
	server.AddRole("acme.motd", "1.0.0", testgalaxy.Files{"tasks/main.yml": "- copy: {content: hello, dest: /etc/motd}\n"})
	server.AddCollection("acme.web", "1.0.0", testgalaxy.Files{"roles/site/tasks/main.yml": "- file: {path: /srv/www, state: directory}\n"})
	run(t, name, server, []string{"unshare", "-mpf", "--mount-proc", "bash", "-c", withPodman, "-"}, "CGROUP=/"+cgroup)
}

func TestANewUserConvergesAContainer(t *testing.T) {
	t.Parallel()
	runWithPodman(t, "new-user")
}

func TestMolecule(t *testing.T) {
	t.Parallel()
	testneed.Program(t, "molecule")
	runWithPodman(t, "molecule")
}
