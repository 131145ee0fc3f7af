//go:build slow

package conn

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/internal/testing/testneed"
)

// busyBoxRoot returns a folder that holds nothing but BusyBox: no accounts, no /dev, no /proc and no /tmp.
func busyBoxRoot(t *testing.T) string {
	needLab(t)
	root := must(os.MkdirTemp(os.Getenv("LAB"), ""))
	shell(t, "chmod 755 %s; mkdir %[1]s/bin; cp %s %[1]s/bin; chroot %[1]s /bin/busybox --install -s /bin", root, testneed.Program(t, "busybox"))
	return root
}

func wantWorkingTarget(t *testing.T, target *Target, root string) {
	t.Helper()
	roundTripFile(t, target, "/file", 3<<20)
	wantOutput(t, target, "test -e /etc/debian_version || echo inside", "inside")
	exit := do(t, target, abi.Op{Raw: &abi.Raw{Command: "echo out; echo err >&2; exit 3"}}).Exit
	if string(exit.Stdout) != "out\n" || string(exit.Stderr) != "err\n" || exit.Code != 3 || !exists(root+"/file") {
		t.Errorf("raw gave %+v, and the file is there: %v", exit, exists(root+"/file"))
	}
}

func TestChroot(t *testing.T) {
	root, p := busyBoxRoot(t), newPool(t, Options{})
	// Becoming root takes no sudo, since the chroot is entered as root.
	wantWorkingTarget(t, must(p.Target(Keywords{Host: root, Connection: "community.general.chroot", Become: new(true)}, nil)), root)
	wantUnreachable(t, pingError(t, must(p.Target(Keywords{Host: root + "/absent", Connection: "chroot"}, nil))), "No such file")

	// One that debootstrap has made has devices, but no /proc.
	shell(t, "mkdir %s/dev; cp -a /dev/null %[1]s/dev", root)
	dir := t.TempDir()
	shell(t, "mkdir -p %s%s; mount --bind %[2]s %[1]s%[2]s", root, dir)
	t.Cleanup(func() { shell(t, "umount -l %s%s", root, dir) })
	testJob(t, must(p.Target(Keywords{Host: root, Connection: "chroot"}, nil)), dir)
}

func TestPodman(t *testing.T) {
	root := busyBoxRoot(t)
	testneed.Program(t, "podman")
	testneed.Program(t, "runc")
	// Podman keeps a few things under /var/lib whatever its flags say.
	shell(t, "mount -t tmpfs tmpfs /var/lib; mkdir -m 1777 %s/tmp", root)
	t.Cleanup(func() { shell(t, "umount -l /var/lib") })
	const flags = "--runtime runc --storage-driver vfs --cgroup-manager cgroupfs --events-backend none"
	cgroup := "playwarden-test-" + filepath.Base(root)
	t.Cleanup(func() {
		eventually(t, "the cgroups have gone", func() bool {
			return exec.Command("find", "/sys/fs/cgroup", "-depth", "-type", "d", "-path", "*/"+cgroup+"*", "-delete").Run() == nil
		})
	})
	run := fmt.Sprintf("podman %s run -d --name box --cgroup-parent /%s --network none --ulimit nofile=1024:1024 --ulimit nproc=1024:1024 --rootfs %s sleep 600",
		flags, cgroup, root)
	remove := fmt.Sprintf("podman %s rm -f -t 0 box", flags)
	shell(t, "%s", run)
	t.Cleanup(func() { shell(t, "%s", remove) })
	p := newPool(t, Options{})
	reach := func(v vars) *Target {
		v["ansible_podman_extra_args"] = flags
		return must(p.Target(Keywords{Host: "box", Connection: "containers.podman.podman"}, v.lookup))
	}
	wantWorkingTarget(t, reach(vars{}), root)
	wantOutput(t, reach(vars{"ansible_user": "1234", "ansible_podman_extra_env": value.MapOf("A", "b c"), "ansible_podman_working_directory": "/bin"}),
		"echo $(id -u) $A $PWD", "1234 b c /bin")

	shell(t, "%s", remove)
	wantUnreachable(t, pingError(t, reach(vars{})), "no such container")
	shell(t, "%s", run)
	wantOutput(t, reach(vars{}), "echo again", "again")
}

func TestMachinesAtOneAddressAreToldApart(t *testing.T) {
	roots, p := []string{busyBoxRoot(t), busyBoxRoot(t)}, newPool(t, Options{})
	// It stands for a bastion: the same name leads to another machine through each.
	reach := func(root string) *Target {
		program := filepath.Join(t.TempDir(), "enter")
		check(t, os.WriteFile(program, fmt.Appendf(nil, "#!/bin/sh\nshift; exec chroot %s \"$@\"\n", root), 0o755))
		return must(p.Target(Keywords{Host: "/same", Connection: "chroot"}, vars{"ansible_chroot_exe": program}.lookup))
	}
	var machines Machines
	key := func(root string) any { return machines.Key(t.Context(), reach(root)) }
	first, second := key(roots[0]), key(roots[1])
	if first == second || key(roots[0]) != first || key(roots[1]) != second {
		t.Errorf("the keys %v and %v do not follow the machines", first, second)
	}
}
