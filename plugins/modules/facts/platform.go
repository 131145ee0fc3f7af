package main

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/python/shellwords"
	"github.com/playwarden/playwarden/sdk/module"
)

func platform(s *survey, f *findings) {
	info := s.system(abi.System{FQDN: true})
	_, domain, _ := strings.Cut(info.FQDN, ".")
	f.set("system", info.Name)
	f.set("kernel", info.Release)
	f.set("kernel_version", info.Version)
	f.set("machine", info.Machine)
	f.set("fqdn", info.FQDN)
	f.set("hostname", before(info.Nodename, "."))
	f.set("nodename", info.Nodename)
	f.set("domain", domain)

	bits, architecture := userspaceBits(s), info.Machine
	if len(architecture) == 4 && architecture[0] == 'i' && strings.HasSuffix(architecture, "86") {
		architecture = "i386"
	}
	f.set("userspace_bits", bits)
	f.set("architecture", architecture)
	if architecture == "x86_64" || architecture == "i386" {
		f.set("userspace_architecture", map[string]string{"32": "i386", "64": "x86_64"}[bits])
	}
	if id := cmp.Or(s.text("/var/lib/dbus/machine-id"), s.text("/etc/machine-id")); id != "" {
		f.set("machine_id", before(id, "\n"))
	}
}

// userspaceBits reads the shell's ELF class, since a 64-bit kernel may carry a 32-bit system.
func userspaceBits(s *survey) string {
	const shell, elf32 = "/bin/sh", "\x7fELF\x01"
	head := s.ask(question{"head", shell}, func() abi.Op { return abi.Op{Read: &abi.Read{Path: shell, Length: int64(len(elf32))}} })
	if string(head.Data) == elf32 {
		return "32"
	}
	return "64"
}

func user(s *survey, f *findings) {
	info := s.system(abi.System{})
	f.set("user_id", info.User)
	f.set("user_uid", info.UID)
	f.set("user_gid", info.GID)
	f.set("user_gecos", info.Gecos)
	f.set("user_dir", info.Home)
	f.set("user_shell", info.Shell)
	f.set("real_user_id", info.UID)
	f.set("effective_user_id", info.EUID)
	f.set("real_group_id", info.GID)
	f.set("effective_group_id", info.EGID)
}

func environment(s *survey, f *findings) { f.set("env", variables(s)) }

func variables(s *survey) *module.Object {
	env := object()
	for _, entry := range s.system(abi.System{}).Env {
		name, v, _ := strings.Cut(entry, "=")
		env.Set(name, v)
	}
	return env
}

func dateTime(s *survey, f *findings) {
	info := s.system(abi.System{})
	now := time.Unix(0, info.Time).In(time.FixedZone(info.ZoneName, info.Zone))
	epoch, sinceMonday := strconv.FormatInt(now.Unix(), 10), (int(now.Weekday())+6)%7
	f.set("date_time", object(
		"year", now.Format("2006"), "month", now.Format("01"),
		"weekday", now.Weekday().String(), "weekday_number", strconv.Itoa(int(now.Weekday())),
		"weeknumber", fmt.Sprintf("%02d", (now.YearDay()+6-sinceMonday)/7),
		"day", now.Format("02"), "hour", now.Format("15"), "minute", now.Format("04"), "second", now.Format("05"),
		"epoch", epoch, "epoch_int", epoch, "date", now.Format(time.DateOnly), "time", now.Format(time.TimeOnly),
		"iso8601_micro", now.UTC().Format("2006-01-02T15:04:05.000000Z"), "iso8601", now.UTC().Format(time.RFC3339),
		"iso8601_basic", strings.Replace(now.Format("20060102T150405.000000"), ".", "", 1),
		"iso8601_basic_short", now.Format("20060102T150405"),
		"tz", info.ZoneName, "tz_dst", info.DSTName, "tz_offset", now.Format("-0700"),
	))
}

// kernelCommandLine gives two facts. Where a name is repeated, cmdline has its last value and proc_cmdline a list.
func kernelCommandLine(s *survey, f *findings) {
	text := s.text("/proc/cmdline")
	if text == "" {
		return
	}
	words, err := shellwords.Split(text)
	if err != nil {
		words = strings.Fields(text)
	}
	last, every, seen := object(), object(), map[string][]any{}
	for _, word := range words {
		name, setting, hasValue := strings.Cut(word, "=")
		var v any = true
		if hasValue {
			v = setting
			seen[name] = append(seen[name], v)
		}
		last.Set(name, v)
		if every.Set(name, v); len(seen[name]) > 1 {
			every.Set(name, seen[name])
		}
	}
	f.set("cmdline", last)
	f.set("proc_cmdline", every)
}

func loadAverage(s *survey, f *findings) {
	for words := range rows(s.text("/proc/loadavg"), 3) {
		load := object()
		for i, span := range []string{"1m", "5m", "15m"} {
			average, _ := strconv.ParseFloat(words[i], 64)
			load.Set(span, average)
		}
		f.set("loadavg", load)
	}
}

// initNames maps the names of first processes to those of their service managers.
var initNames = map[string]string{"procd": "openwrt_init", "runit-init": "runit", "svscan": "svc", "openrc-init": "openrc"}

func serviceManager(s *survey, f *findings) {
	first := s.text("/proc/1/comm")
	switch {
	case first != "" && first != "init" && !strings.HasSuffix(first, "sh"):
		first = cmp.Or(initNames[first], first)
	case runsSystemd(s):
		first = "systemd"
	case s.which("initctl") != "" && s.exists("/etc/init"):
		first = "upstart"
	case s.exists("/sbin/openrc"):
		first = "openrc"
	case s.realName("/sbin/init") == "systemd":
		first = "systemd"
	case s.exists("/etc/init.d"):
		first = "sysvinit"
	case s.exists("/etc/dinit.d"):
		first = "dinit"
	default:
		first = "service"
	}
	f.set("service_mgr", first)
}

func runsSystemd(s *survey) bool {
	booted := s.exists("/run/systemd/system")
	return s.which("systemctl") != "" && booted
}

func systemd(s *survey, f *findings) {
	if !runsSystemd(s) {
		return
	}
	output, ok := s.output("systemctl", "--version")
	if title, features, _ := strings.Cut(output, "\n"); ok {
		f.set("systemd", object("features", before(features, "\n"), "version", number(strings.TrimPrefix(title, "systemd "))))
	}
}
