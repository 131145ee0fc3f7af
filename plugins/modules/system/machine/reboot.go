package machine

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/python/shellwords"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/sdk/module"
)

const (
	// firstPause doubles after each try, up to longestPause.
	firstPause, longestPause = time.Second / 2, 4 * time.Second
	// answerTime is how long a target that may have gone without a word gets to answer.
	answerTime = 30 * time.Second
)

type rebootArgs struct {
	Command         string   `json:"reboot_command"`
	SearchPaths     []string `json:"search_paths"`
	Msg             string   `json:"msg"`
	PreDelay        float64  `json:"pre_reboot_delay"`
	PostDelay       float64  `json:"post_reboot_delay"`
	Timeout         float64  `json:"reboot_timeout"`
	ConnectTimeout  float64  `json:"connect_timeout"`
	BootTimeCommand string   `json:"boot_time_command"`
	TestCommand     string   `json:"test_command"`
}

type rebooting struct {
	rebootArgs
	call *module.Call
}

func init() { module.Register("ansible.builtin.reboot", reboot) }

func reboot(c *module.Call, a rebootArgs) (*module.Result, error) {
	r := module.NewResult().Set("elapsed", 0).Set("rebooted", c.Check)
	if r.Changed = c.Check; c.Check {
		return r, nil
	}
	m := rebooting{a, c}
	argv, err := m.shutdownCommand()
	if err != nil {
		return r, err
	}
	oldBoot, err := m.output(a.BootTimeCommand, 0)
	if err != nil {
		return r, err
	}
	start := time.Now()
	if err := m.shutDown(argv); err != nil {
		return r, err
	}
	err = m.awaitReturn(oldBoot)
	r.Changed = err == nil
	return r.Set("rebooted", true).Set("elapsed", int(time.Since(start).Seconds())), err
}

func (m rebooting) shutdownCommand() ([]string, error) {
	if m.Command != "" {
		name, rest, _ := strings.Cut(strings.TrimSpace(m.Command), " ")
		found, err := m.find(name)
		return []string{"/bin/sh", "-c", shellwords.Quote(found) + " " + rest}, err
	}
	found, err := m.find("shutdown")
	if err == nil {
		when := fmt.Sprint("+", max(int(m.PreDelay), 0)/60)
		return append([]string{found, "-r", when}, program.Operand(m.Msg)...), nil
	}
	// BusyBox has only reboot.
	if alpine, _ := m.call.Stat("/etc/alpine-release"); alpine != nil && alpine.Type != abi.Absent {
		found, err = m.find("reboot")
	}
	return []string{found, "-d", fmt.Sprint(max(int(m.PreDelay), 0))}, err
}

func (m rebooting) find(name string) (string, error) {
	if path.IsAbs(name) {
		return name, nil
	}
	b := m.call.Batch()
	var places []*abi.Reply
	for _, folder := range m.SearchPaths {
		places = append(places, b.Try(abi.Op{Stat: &abi.Stat{Path: path.Join(folder, name), Follow: true}}))
	}
	if err := b.Send(); err != nil {
		return "", err
	}
	for _, place := range places {
		if place.Error == nil && place.File.Type == abi.Regular {
			return place.File.Path, nil
		}
	}
	return "", fmt.Errorf("%s is in none of search_paths: %s", name, strings.Join(m.SearchPaths, ", "))
}

// shutDown takes it for success if the connection, or the command, is cut off.
func (m rebooting) shutDown(argv []string) error {
	reply, err := m.call.Do(abi.Op{Exec: &abi.Exec{Argv: argv, TimeoutMS: seconds(m.Timeout).Milliseconds()}})
	switch {
	case module.Is(err, abi.CodeUnreachable), module.Is(err, abi.CodeTimeout):
		return nil
	case err == nil && reply.Exit.Code > 0 && reply.Exit.Code != 128+sigterm && reply.Exit.Code != 128+sigkill:
		return program.Failure("the command to reboot failed", reply.Exit)
	}
	return err
}

// The signals that end a system's processes. A shell reports them as 128 more.
const sigkill, sigterm = 9, 15

// output runs one of the user's command lines, which must succeed.
func (m rebooting) output(line string, limit time.Duration) (string, error) {
	reply, err := m.call.Do(abi.Op{Exec: &abi.Exec{Argv: []string{"/bin/sh", "-c", line}, TimeoutMS: limit.Milliseconds()}})
	if err != nil {
		return "", err
	}
	if reply.Exit.Code != 0 {
		return "", program.Failure(fmt.Sprintf("%q failed", line), reply.Exit)
	}
	return strings.TrimSpace(string(reply.Exit.Stdout)), nil
}

func (m rebooting) awaitReturn(oldBoot string) error {
	if err := m.call.Sleep(seconds(m.PostDelay)); err != nil {
		return err
	}
	err := m.retry("to boot again", func() error {
		boot, err := m.output(m.BootTimeCommand, min(answerTime, seconds(m.Timeout)))
		if err == nil && (boot == "" || boot == oldBoot) {
			return errors.New("it has not gone down")
		}
		return err
	})
	if err != nil {
		return err
	}
	return m.retry("to pass test_command", func() error {
		_, err := m.output(m.TestCommand, seconds(m.Timeout))
		return err
	})
}

// retry makes each try on a new connection, until one succeeds or reboot_timeout is over.
func (m rebooting) retry(goal string, try func() error) error {
	deadline := time.Now().Add(seconds(m.Timeout))
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		_, failure := m.call.Do(abi.Op{Reconnect: &abi.Reconnect{TimeoutMS: cmp.Or(seconds(m.ConnectTimeout), answerTime).Milliseconds()}})
		if failure == nil {
			failure = try()
		}
		if failure == nil {
			return nil
		}
		if !time.Now().Before(deadline) {
			return fmt.Errorf("timed out after %v seconds waiting for the target %s: %w", m.Timeout, goal, failure)
		}
		if err := m.call.Sleep(min(pause, time.Until(deadline))); err != nil {
			return err
		}
	}
}

func seconds(n float64) time.Duration { return time.Duration(max(n, 0) * float64(time.Second)) }
