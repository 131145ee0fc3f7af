//go:build slow

package systems

import (
	"bufio"
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
)

// A labHost is a host of debian-hosts, and the ansible-playbook that works on it. It boots when it is first used.
type labHost struct {
	area          *testing.T
	program, home string
	boot          func() error
	dir, pid      string // debian-hosts' folder, and a process in its network namespace
}

func newLabHost(t *testing.T, program string, packages []string) *labHost {
	// Ansible keeps sockets under this folder, whose path must be shorter than t.TempDir's.
	home, err := os.MkdirTemp("", "lab")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(home) })
	h := &labHost{area: t, program: program, home: home}
	h.boot = sync.OnceValue(func() error { return h.start(packages) })
	return h
}

// start boots the host, which lives until its standard input is closed.
func (h *labHost) start(packages []string) error {
	command := exec.Command(testcmd.Path("testdata/lab/debian-hosts"), "-p", strings.Join(packages, " "), "1", "sh", "-c", `echo "$LAB" $$; exec cat`)
	var problems bytes.Buffer
	command.Stderr = &problems
	input, _ := command.StdinPipe()
	output, _ := command.StdoutPipe()
	if err := command.Start(); err != nil {
		return err
	}
	stop := func() { input.Close(); _ = command.Wait() }
	if _, err := fmt.Fscanln(bufio.NewReader(output), &h.dir, &h.pid); err != nil {
		stop()
		return fmt.Errorf("the host did not boot:\n%s", &problems)
	}
	h.area.Cleanup(stop)
	return nil
}

// command makes a command that can reach the host.
func (h *labHost) command(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, "nsenter", append([]string{"-t", h.pid, "-n"}, args...)...)
	command.Env = []string{
		"HOME=" + h.home, "XDG_CACHE_HOME=" + testcmd.CacheHome(), "PATH=" + os.Getenv("PATH"), "LC_ALL=C.UTF-8", "TZ=UTC",
		"ANSIBLE_NOCOLOR=1", "ANSIBLE_PIPELINING=1",
	}
	if path := os.Getenv("ANSIBLE_COLLECTIONS_PATH"); path != "" && h.program == *record {
		command.Env = append(command.Env, "ANSIBLE_COLLECTIONS_PATH="+path)
	}
	return command
}

// shell runs a script on the host.
func (h *labHost) shell(ctx context.Context, script string) error {
	command := h.command(ctx, "ssh", "-F", "none", "-i", h.dir+"/client", "-o", "UserKnownHostsFile="+h.dir+"/known_hosts",
		"-o", "KexAlgorithms=curve25519-sha256", "root@10.77.0.11", "sh -e") // The default takes several times as long.
	command.Stdin = strings.NewReader(script)
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("a script on the host: %w\n%s", err, output)
	}
	return nil
}

var outcomeLine = regexp.MustCompile(`"msg": "` + outcomeMark + `([^"]*)"`)

// play runs a case, and returns the outcomes of the steps that it got through.
func (h *labHost) play(ctx context.Context, c *systemCase) (outcomes []outcome, err error) {
	if err := h.boot(); err != nil {
		return nil, err
	}
	dir := filepath.Join(h.home, c.name)
	if err := c.writeProject(h.area, dir); err != nil {
		return nil, err
	}
	prepare, tidy, err := c.scripts()
	if err != nil {
		return nil, err
	}
	defer func() {
		if tidyErr := h.shell(ctx, tidy); err == nil {
			err = tidyErr
		}
	}()
	if err := h.shell(ctx, prepare); err != nil {
		return nil, err
	}
	command := h.command(ctx, h.program, "-i", h.dir+"/hosts.ini", "case.yml")
	command.Dir = dir
	output, runErr := command.CombinedOutput()
	for _, m := range outcomeLine.FindAllSubmatch(output, -1) {
		var o outcome
		slices.Reverse(m[1])
		if err := json.NewDecoder(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(m[1]))).Decode(&o); err != nil {
			return outcomes, err
		}
		outcomes = append(outcomes, o)
	}
	if runErr != nil || len(outcomes) != len(c.steps) {
		rest := outcomeLine.Split(string(output), -1)
		return outcomes, fmt.Errorf("the run ended (%s):\n%s", command.ProcessState, rest[len(rest)-1])
	}
	return outcomes, nil
}

func (c *systemCase) writeProject(t *testing.T, dir string) error {
	playbook, err := c.playbook()
	for _, file := range c.files {
		testcmd.WriteFile(t, filepath.Join(dir, file.Name), file.Data)
	}
	testcmd.WriteFile(t, filepath.Join(dir, "case.yml"), playbook)
	return err
}

// verifyScript runs a step's script, whose own changes to the host don't count. Its trace is shown if it fails.
const verifyScript = `sh -ex "/run/lab/verify-$1" 2>/run/lab/trace </dev/null
code=$?
[ $code = 0 ] || tail -n 12 /run/lab/trace
sh /run/lab/disk-changes -q
exit $code
`

// resetAccounts frees the ids from which new accounts get theirs, so that they get the same on every machine, and
// whichever cases ran before.
const resetAccounts = `sed -i '/^SYS_[UG]ID_M/d' /etc/login.defs
printf 'SYS_%s\n' 'UID_MIN 100' 'UID_MAX 699' 'GID_MIN 100' 'GID_MAX 699' >>/etc/login.defs
made() { awk -F: '$3 >= 600 && $3 < 700 || $3 >= 1000 && $3 <= 60000 { print $1 }' "$1"; }
made /etc/passwd | xargs -r -n 1 userdel -f
made /etc/group | xargs -r -n 1 groupdel -f
`

// scripts returns what the host runs before the case, and after it.
func (c *systemCase) scripts() (prepare, tidy string, err error) {
	put := func(path string, data []byte) {
		mode := "644"
		if bytes.HasPrefix(data, []byte("#!")) {
			mode = "755"
		}
		prepare += fmt.Sprintf("echo '%s' | base64 -d | install -D -m %s /proc/self/fd/0 '%s'\n", base64.StdEncoding.EncodeToString(data), mode, path)
	}
	prepare = "rm -rf /run/lab\n" + resetAccounts
	tidy = "[ ! -e /run/lab/tidy ] || sh /run/lab/tidy </dev/null || code=1\n"
	for _, file := range c.files {
		switch folder, rest, _ := strings.Cut(file.Name, "/"); folder {
		case "prepare", "watch", "tidy":
			put("/run/lab/"+file.Name, file.Data)
		case "root":
			put("/"+rest, file.Data)
		case "bin":
			put("/usr/local/sbin/"+rest, file.Data)
			tidy += fmt.Sprintf("rm -f '/usr/local/sbin/%s'\n", rest)
		}
	}
	for i, s := range c.steps {
		if s.Verify != "" {
			put(fmt.Sprint("/run/lab/verify-", i), []byte(s.Verify))
		}
	}
	for _, name := range []string{"disk-changes", "make-package", "serve-key"} {
		script, err := os.ReadFile(testcmd.Path("testdata/lab/" + name))
		if err != nil {
			return "", "", err
		}
		put("/run/lab/"+name, script)
	}
	put("/run/lab/verify", []byte(verifyScript))
	prepare += "[ ! -e /run/lab/prepare ] || DEBIAN_FRONTEND=noninteractive sh -e /run/lab/prepare </dev/null\n"
	return prepare + "sh /run/lab/disk-changes -q\n", tidy + "exit ${code-0}\n", nil
}
