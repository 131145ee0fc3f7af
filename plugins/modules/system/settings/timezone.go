package settings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("community.general.timezone", timezone) }

// clockSettings are a task's wishes, with "" for none, or a target's state.
type clockSettings struct {
	Name    string `json:"name,omitempty"`
	Hwclock string `json:"hwclock,omitempty"`
}

const (
	zoneFolder = "/usr/share/zoneinfo/"
	localClock = "local"
)

// A clock is a way to read and change the settings. Its changes give an account of themselves.
type clock interface {
	settings() clockSettings
	setZone(name string) (account string, err error)
	setHardware(local bool) (account string, err error)
}

func timezone(c *module.Call, want clockSettings) (*module.Result, error) {
	target, err := findClock(c, want.Name)
	if err != nil {
		return nil, err
	}
	before := target.settings()
	if want.Name == "" {
		before.Name = ""
	}
	if want.Hwclock == "" {
		before.Hwclock = ""
	}
	r := &module.Result{Changed: before != want, Diffs: []module.Diff{{Before: before, After: want}}}
	if c.Check || !r.Changed {
		return r, nil
	}
	var hardware, zone string
	if want.Hwclock != before.Hwclock {
		if hardware, err = target.setHardware(want.Hwclock == localClock); err != nil {
			return nil, err
		}
	}
	if want.Name != before.Name {
		if zone, err = target.setZone(want.Name); err != nil {
			return &module.Result{Changed: hardware != ""}, err
		}
	}
	return r.Msg(strings.TrimSpace(hardware + "\n" + zone)), nil
}

// findClock prefers systemd, if that answers. It fails if the target does not have the zone.
func findClock(c *module.Call, zone string) (clock, error) {
	b := c.Batch()
	find := program.Find(b, "timedatectl")
	status := b.Try(program.Op("timedatectl", "status"))
	file := b.Add(abi.Op{Stat: &abi.Stat{Path: zoneFolder + zone, Follow: true, Checksum: "sha1"}})
	if err := b.Send(); err != nil {
		return nil, err
	}
	if zone != "" && (file.File.Type != abi.Regular || slices.Contains(strings.Split(zone, "/"), "..")) {
		return nil, fmt.Errorf("the target has no time zone %q in %s, which the package tzdata fills", zone, zoneFolder)
	}
	if status.Error == nil && status.Exit.Code == 0 {
		return &systemdClock{c, find("timedatectl"), string(status.Exit.Stdout)}, nil
	}
	return readFileClock(c, zone, file.File.Checksum)
}

type systemdClock struct {
	call            *module.Call
	program, status string
}

func (s *systemdClock) settings() clockSettings {
	now := clockSettings{Hwclock: "UTC"}
	for line := range strings.Lines(s.status) {
		switch key, value, _ := strings.Cut(strings.TrimSpace(line), ": "); {
		case key == "Time zone" || key == "Timezone":
			now.Name, _, _ = strings.Cut(value, " ")
		case key == "RTC in local TZ" && value == "yes":
			now.Hwclock = localClock
		}
	}
	return now
}

func (s *systemdClock) setZone(name string) (string, error) {
	return execute(s.call, s.program, "set-timezone", name)
}

func (s *systemdClock) setHardware(local bool) (string, error) {
	if local {
		return execute(s.call, s.program, "set-local-rtc", "yes")
	}
	return execute(s.call, s.program, "set-local-rtc", "no")
}

func execute(c *module.Call, argv ...string) (account string, err error) {
	_, err = program.Run(c, argv...)
	return "executed `" + strings.Join(argv, " ") + "`", err
}
