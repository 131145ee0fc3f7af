package settings

import (
	"cmp"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/textfile"
	"github.com/playwarden/playwarden/sdk/module"
)

const (
	localTime  = "/etc/localtime"
	debianZone = "/etc/timezone"
	redHatZone = "/etc/sysconfig/clock"
)

// A fileClock is that of a target without systemd. /etc/localtime decides the zone, and a distribution's own file
// that names it must agree, or the next update of tzdata would undo the change.
type fileClock struct {
	call           *module.Call
	now            clockSettings
	debian, redHat *abi.Reply
}

// readFileClock is told the wanted zone's checksum, since /etc/localtime may be a copy of its file.
func readFileClock(c *module.Call, zone, checksum string) (*fileClock, error) {
	b := c.Batch()
	read := func(path string) *abi.Reply { return b.Try(abi.Op{Read: &abi.Read{Path: path}}) }
	f := &fileClock{call: c, now: clockSettings{Hwclock: "UTC"}, debian: read(debianZone), redHat: read(redHatZone)}
	adjtime := read("/etc/adjtime")
	link := b.Add(abi.Op{Stat: &abi.Stat{Path: localTime}})
	content := b.Add(abi.Op{Stat: &abi.Stat{Path: localTime, Follow: true, Checksum: "sha1"}})
	if err := b.Send(); err != nil {
		return nil, err
	}
	if slices.Contains(strings.Fields(string(adjtime.Data)), "LOCAL") {
		f.now.Hwclock = localClock
	}
	_, linked, _ := strings.Cut(link.File.Target, "zoneinfo/")
	if content.File.Checksum == checksum {
		linked = zone
	}
	_, named := redHatSetting(string(f.redHat.Data))
	if named = cmp.Or(strings.TrimSpace(string(f.debian.Data)), named, zone); named != zone {
		f.now.Name = named
	} else {
		f.now.Name = cmp.Or(linked, "n/a")
	}
	return f, nil
}

// redHatSetting returns the line of /etc/sysconfig/clock that names the zone, and that name.
func redHatSetting(text string) (line, zone string) {
	for line := range strings.Lines(text) {
		if key, value, _ := strings.Cut(line, "="); key == "ZONE" || key == "TIMEZONE" {
			return line, strings.Trim(value, "\"' \n")
		}
	}
	return "", ""
}

func (f *fileClock) settings() clockSettings { return f.now }

func (f *fileClock) setZone(name string) (string, error) {
	if _, err := f.call.Do(abi.Op{Link: &abi.Link{Path: localTime, Target: zoneFolder + name}}); err != nil {
		return "", err
	}
	if f.debian.Error == nil {
		if err := f.rewrite(debianZone, name+"\n"); err != nil {
			return "", err
		}
	}
	account, text := "linked "+localTime+" to "+zoneFolder+name, string(f.redHat.Data)
	if line, _ := redHatSetting(text); line != "" {
		key, _, _ := strings.Cut(line, "=")
		return account, f.rewrite(redHatZone, strings.Replace("\n"+text, "\n"+line, "\n"+key+`="`+name+"\"\n", 1)[1:])
	}
	return account, nil
}

func (f *fileClock) rewrite(path, text string) error {
	file, err := textfile.OpenBytes(f.call, f.call.Batch(), textfile.Args{Path: path})
	if err == nil {
		_, err = file.Save(text)
	}
	return err
}

func (f *fileClock) setHardware(local bool) (string, error) {
	if local {
		return execute(f.call, "hwclock", "--systohc", "--localtime")
	}
	return execute(f.call, "hwclock", "--systohc", "--utc")
}
