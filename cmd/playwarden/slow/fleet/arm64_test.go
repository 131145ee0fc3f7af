//go:build slow

package fleet

import (
	"os/exec"
	"runtime"
	"testing"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
	"github.com/playwarden/playwarden/internal/testing/testneed"
)

// The kernel is not told about the emulator. Instead the target's shell is a wrapper, which edits the script that
// starts the agent: the machine says that it is an ARM one, and the agent runs under QEMU.
const onARM = `mkdir -m 755 "$LAB/arm"
cat >"$LAB/arm/sh" <<'END'
#!/bin/sh
exec /bin/sh -c "$(printf %s "$2" | sed "s|uname -sm|echo Linux aarch64|; s|exec \./|exec $(cat "${0%/*}/qemu") ./|g")"
END
chmod 755 "$LAB/arm/sh"
echo "$qemu" >"$LAB/arm/qemu"
play converge -e ansible_shell_executable="$LAB/arm/sh"
play converge -e ansible_shell_executable="$LAB/arm/sh"
playwarden adhoc all -i "$LAB_INVENTORY" -e ansible_shell_executable="$LAB/arm/sh" -m setup -a filter=ansible_architecture
`

func TestConvergeWithTheARM64Agent(t *testing.T) {
	t.Parallel()
	if runtime.GOARCH == "arm64" {
		t.Skip("every other test runs it")
	}
	qemu, err := exec.LookPath("qemu-aarch64-static")
	if err != nil {
		qemu = testneed.Program(t, "qemu-aarch64") // Its package, unlike the static one, leaves binfmt_misc alone.
	}
	output, _ := testcmd.OnFleet(t, 1, "qemu="+qemu+"\n"+onARM)
	testcmd.WantCount(t, output, `ok=32 +changed=23 +unreachable=0 +failed=0`, 1)
	testcmd.WantCount(t, output, `ok=30 +changed=0 +unreachable=0 +failed=0`, 1)
	testcmd.WantCount(t, output, `"ansible_architecture": "aarch64"`, 1)
}
