package main

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/python/pytime"
	"github.com/playwarden/playwarden/plugins/modules/shared/attrs"
	"github.com/playwarden/playwarden/sdk/module"
)

type timeArgs struct {
	AccessTime         string `json:"access_time"`
	AccessFormat       string `json:"access_time_format"`
	ModificationTime   string `json:"modification_time"`
	ModificationFormat string `json:"modification_time_format"`
}

// times are those that a file must get, in nanoseconds. One that is nil stays as it is.
type times struct {
	access, modification *int64
}

// wanted returns both times as now, preserve or a date.
func (a timeArgs) wanted(touch bool) (access, modification string) {
	unset := "preserve"
	if touch {
		unset = "now"
	}
	return cmp.Or(a.AccessTime, unset), cmp.Or(a.ModificationTime, unset)
}

// askClock queues a look at the target's clock, if resolve will need one.
func (a timeArgs) askClock(b *module.Batch, touch bool) *abi.Reply {
	if access, modification := a.wanted(touch); access == "preserve" && modification == "preserve" {
		return nil
	}
	return b.Add(abi.Op{System: &abi.System{}})
}

func (a timeArgs) resolve(c *module.Call, clock *abi.Reply, touch bool) (t times, err error) {
	access, modification := a.wanted(touch)
	if t.access, err = moment(c, clock, access, a.AccessFormat); err != nil {
		return t, fmt.Errorf("access_time takes now, preserve or a time: %w", err)
	}
	if t.modification, err = moment(c, clock, modification, a.ModificationFormat); err != nil {
		return t, fmt.Errorf("modification_time takes now, preserve or a time: %w", err)
	}
	return t, nil
}

// moment reads one time. A date is in the target's zone, and counts whole seconds.
func moment(c *module.Call, clock *abi.Reply, text, format string) (*int64, error) {
	switch text {
	case "preserve":
		return nil, nil
	case "now":
		return &clock.System.Time, nil
	}
	t, zoned, err := pytime.Parse(text, format)
	if err != nil {
		return nil, err
	}
	zone := t.Location()
	if !zoned {
		zone = targetZone(c, clock.System)
	}
	t = time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, zone)
	if !time.Unix(0, t.UnixNano()).Equal(t) {
		return nil, fmt.Errorf("%s is not between the years 1678 and 2262", text)
	}
	return new(t.UnixNano()), nil
}

// targetZone returns the target's rules for local time, or failing those its present offset.
func targetZone(c *module.Call, system *abi.SystemInfo) *time.Location {
	rules := "/etc/localtime"
	for _, entry := range system.Env {
		if name, found := strings.CutPrefix(entry, "TZ="); found {
			if rules = strings.TrimPrefix(name, ":"); !strings.HasPrefix(rules, "/") {
				rules = "/usr/share/zoneinfo/" + rules
			}
		}
	}
	if data, err := c.ReadFile(rules); err == nil {
		if zone, err := time.LoadLocationFromTZData(rules, data); err == nil {
			return zone
		}
	}
	return time.FixedZone(system.ZoneName, system.Zone)
}

// plan adds the times to a file's changes, if either differs.
func (t times) plan(p *attrs.Plan, file *abi.File) {
	if t.modification != nil && *t.modification != file.Mtime {
		p.Atime, p.Mtime = t.access, t.modification
		p.Note("mtime", seconds(file.Mtime), seconds(*t.modification))
	}
	if t.access != nil && *t.access != file.Atime {
		p.Atime, p.Mtime = t.access, t.modification
		p.Note("atime", seconds(file.Atime), seconds(*t.access))
	}
}
