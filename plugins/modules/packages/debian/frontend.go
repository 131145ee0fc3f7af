package debian

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/packages/tool"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/sdk/module"
)

// unattended is the environment of apt-get and dpkg. Packages' own scripts inherit it, so its locale has UTF-8.
var unattended = map[string]string{
	"DEBIAN_FRONTEND": "noninteractive", "DEBIAN_PRIORITY": "critical", "LANG": "C.UTF-8", "LC_ALL": "C.UTF-8",
}

// whenUnlocked runs apt-get or dpkg once no other holds their locks. An exit code other than zero is no error.
func whenUnlocked(c *module.Call, seconds int, argv ...string) (*abi.Exit, error) {
	exec := tool.Exec(argv...)
	maps.Copy(exec.Env, unattended)
	exit, err := tool.WhenUnlocked(c, exec, seconds, locked)
	if err == nil && locked(exit) {
		err = program.Failure("Failed to lock apt for exclusive operation", exit)
	}
	return exit, err
}

func locked(exit *abi.Exit) bool {
	said := func(text string) bool { return bytes.Contains(exit.Stderr, []byte(text)) }
	return exit.Code != 0 && (said("E: Could not get lock") || said("locked by another process"))
}

// updateArgs are the options of update.yml.
type updateArgs struct {
	UpdateCache bool `json:"update_cache"`
	Retries     int  `json:"update_cache_retries"`
	MaxDelay    int  `json:"update_cache_retry_max_delay"`
}

// update fetches the lists of packages, with growing pauses between tries.
func (a updateArgs) update(c *module.Call, lockSeconds int) error {
	for try := 0; ; try++ {
		exit, err := whenUnlocked(c, lockSeconds, "apt-get", "update", "-q")
		if err != nil {
			return err
		}
		// To apt-get, a server that it cannot reach is worth only a warning.
		if exit.Code == 0 && !bytes.Contains(exit.Stderr, []byte("Some index files failed to download")) {
			return nil
		}
		if try+1 >= a.Retries || bytes.Contains(exit.Stderr, []byte("Could not open lock file")) {
			return program.Failure("Failed to update apt cache", exit)
		}
		pause := time.Duration(min(1<<min(try, 20), a.MaxDelay))*time.Second + rand.N(time.Second)
		if err := c.Sleep(pause); err != nil {
			return err
		}
	}
}

const (
	policyFile  = "/usr/sbin/policy-rc.d"
	policyAside = policyFile + ".playwarden"
	policyStart = "#!/bin/sh\n# Playwarden removes this file when its task ends.\n"
)

// withPolicy runs act while policy-rc.d exits with a code. It recovers from an earlier run that was cut short.
func withPolicy(c *module.Call, code int, act func() error) (err error) {
	b := c.Batch()
	old := b.Add(abi.Op{Stat: &abi.Stat{Path: policyFile}})
	content := b.Try(abi.Op{Read: &abi.Read{Path: policyFile, Length: int64(len(policyStart))}})
	if err := b.Send(); err != nil {
		return err
	}
	if old.File.Type != abi.Absent && string(content.Data) != policyStart {
		if _, err := c.Do(abi.Op{Rename: &abi.Rename{From: policyFile, To: policyAside}}); err != nil {
			return err
		}
	}
	defer func() {
		_, undo := c.Do(abi.Op{Rename: &abi.Rename{From: policyAside, To: policyFile}})
		if module.Is(undo, abi.CodeNotFound) {
			undo = c.Remove(policyFile)
		}
		err = errors.Join(err, undo)
	}()
	if err := c.WriteFile(policyFile, fmt.Appendf(nil, "%sexit %d\n", policyStart, code), abi.Attrs{Mode: new(uint32(0o755))}); err != nil {
		return err
	}
	return act()
}

// summary returns apt-get's account of what it is about to do, which ends with the line that counts the packages.
func summary(output string) string {
	lines := strings.Split(output, "\n")
	end := slices.IndexFunc(lines, func(line string) bool {
		count, rest := tool.CutDigits(line)
		return count != "" && strings.HasPrefix(rest, " upgraded, ")
	})
	if end >= 0 {
		lines = lines[:end+1]
	}
	start := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "Reading state information...") })
	return strings.TrimSuffix(strings.Join(lines[start+1:], "\n"), "\n")
}

// didNothing reports whether apt-get's output shows that it had no package to touch.
func didNothing(output string) bool {
	return strings.Contains(output, "\n0 upgraded, 0 newly installed, 0 to remove") &&
		!strings.Contains(output, "not fully installed or removed")
}
