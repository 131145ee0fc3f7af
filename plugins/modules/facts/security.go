package main

import (
	"cmp"
	"strings"

	"github.com/playwarden/playwarden/abi"
)

func hostKeys(s *survey, f *findings) {
	for _, algorithm := range []string{"dsa", "rsa", "ecdsa", "ed25519"} {
		file, fact := "/ssh_host_"+algorithm+"_key.pub", "ssh_host_key_"+algorithm+"_public"
		key := cmp.Or(s.text("/etc/ssh"+file), s.text("/etc/openssh"+file))
		if words := strings.Fields(key); len(words) >= 2 {
			f.set(fact, words[1])
			f.set(fact+"_keytype", words[0])
		}
	}
}

func apparmor(s *survey, f *findings) {
	status := "disabled"
	if s.exists("/sys/kernel/security/apparmor") {
		status = "enabled"
	}
	f.set("apparmor", object("status", status))
}

func selinux(s *survey, f *findings) {
	mode, enabled := s.read("/sys/fs/selinux/enforce")
	policyVersion := number(s.text("/sys/fs/selinux/policyvers"))
	config, configured := s.read("/etc/selinux/config")
	f.set("selinux_python_present", true) // Playbooks read it as "the facts on SELinux can be trusted".
	if !enabled || !configured {
		f.set("selinux", object("status", "disabled"))
		return
	}
	set := settings(config)
	f.set("selinux", object("status", "enabled", "policyvers", policyVersion,
		"config_mode", cmp.Or(strings.ToLower(set["SELINUX"]), "unknown"),
		"mode", cmp.Or(map[string]string{"0": "permissive", "1": "enforcing"}[mode], "unknown"),
		"type", cmp.Or(set["SELINUXTYPE"], "targeted")))
}

func fips(s *survey, f *findings) { f.set("fips", s.text("/proc/sys/crypto/fips_enabled") == "1") }

// capabilities reports the acting process's, in the words of capsh, which playbooks compare.
func capabilities(s *survey, f *findings) {
	var enforced, held any = "N/A", "N/A"
	for key, v := range pairs(capshOutput(s), ":") {
		if key != "Current" {
			continue
		}
		enforced, held = "False", []string{}
		if _, list, _ := strings.Cut(v, "="); v != "=ep" {
			enforced, held = "True", strings.Split(strings.TrimSpace(before(list, "=")), ",")
		}
	}
	f.set("system_capabilities_enforced", enforced)
	f.set("system_capabilities", held)
}

// capshOutput returns what "capsh --print" says. Its versions differ in how they list capabilities, but not in how they
// say that there are none, so an ordinary user's facts need not run it.
func capshOutput(s *survey) string {
	status, info, program := s.text("/proc/self/status"), s.system(abi.System{}), s.which("capsh")
	if program == "" {
		return ""
	}
	emptySets := 0
	for key, v := range pairs(status, ":") {
		if (key == "CapInh" || key == "CapPrm") && strings.Trim(v, "0") == "" {
			emptySets++
		}
	}
	if emptySets == 2 && info.UID != 0 && info.EUID != 0 { // Root's programs get capabilities as they start.
		return "Current: ="
	}
	output, _ := s.output(program, "--print")
	return output
}
