package main

import (
	"fmt"
	"slices"
	"strings"
)

// subset is a group of facts that gather_subset can name.
type subset struct {
	name string
	// aliases select it too, and requires names what comes with it. Both hold words.
	aliases, requires string
	// minimal says that it is gathered unless !min is given.
	minimal    bool
	collectors []collector
}

func of(collectors ...collector) []collector { return collectors }

var subsets = []subset{
	{name: "platform", minimal: true, collectors: of(platform, pythonVersion),
		aliases: "system kernel kernel_version machine python_version architecture machine_id"},
	{name: "distribution", minimal: true, collectors: of(distribution),
		aliases: "distribution_version distribution_release distribution_major_version os_family"},
	{name: "user", minimal: true, collectors: of(user),
		aliases: "user_id user_uid user_gid user_gecos user_dir user_shell real_user_id effective_user_id effective_group_ids"},
	{name: "ssh_pub_keys", minimal: true, collectors: of(hostKeys),
		aliases: "ssh_host_pub_keys ssh_host_key_dsa_public ssh_host_key_rsa_public ssh_host_key_ecdsa_public ssh_host_key_ed25519_public"},
	{name: "caps", minimal: true, collectors: of(capabilities), aliases: "system_capabilities system_capabilities_enforced"},
	{name: "pkg_mgr", minimal: true, collectors: of(packageManager), requires: "distribution"},
	{name: "service_mgr", minimal: true, collectors: of(serviceManager), requires: "platform distribution"},
	{name: "apparmor", minimal: true, collectors: of(apparmor)},
	{name: "cmdline", minimal: true, collectors: of(kernelCommandLine)},
	{name: "date_time", minimal: true, collectors: of(dateTime)},
	{name: "dns", minimal: true, collectors: of(resolver)},
	{name: "env", minimal: true, collectors: of(environment)},
	{name: "fips", minimal: true, collectors: of(fips)},
	{name: "local", minimal: true, collectors: of(localFacts)},
	{name: "lsb", minimal: true, collectors: of(lsb)},
	{name: "python", minimal: true, collectors: of(python)},
	{name: "selinux", minimal: true, collectors: of(selinux)},

	{name: "hardware", collectors: of(processors, memory, firmware, uptime, mounts, devices, volumes),
		aliases: "processor processor_cores processor_count mounts devices", requires: "platform"},
	{name: "network", collectors: of(network), requires: "platform distribution",
		aliases: "interfaces default_ipv4 default_ipv6 all_ipv4_addresses all_ipv6_addresses"},
	{name: "virtual", collectors: of(virtualization),
		aliases: "virtualization_type virtualization_role virtualization_tech_guest virtualization_tech_host"},
	{name: "chroot", collectors: of(chroot), aliases: "is_chroot"},
	{name: "loadavg", collectors: of(loadAverage)},
	{name: "systemd", collectors: of(systemd)},
	{name: "iscsi", collectors: of(iscsi)},
	{name: "nvme", collectors: of(nvme)},
	{name: "fibre_channel_wwn", collectors: of(fibreChannel)},
	{name: "facter", collectors: of(facter)},
	{name: "ohai", collectors: of(ohai)},
}

func (s subset) names() []string { return append([]string{s.name}, strings.Fields(s.aliases)...) }

// selectCollectors applies gather_subset. It starts from the minimal subsets. A subset that is named outright is
// gathered even if it is also excluded, and so is one that another requires.
func selectCollectors(words []string) ([]collector, error) {
	if len(words) == 0 {
		words = []string{"all"}
	}
	if err := checkSubsets(words); err != nil {
		return nil, err
	}
	has := func(word string) bool { return slices.Contains(words, word) }
	wanted := map[string]bool{}
	for _, s := range subsets {
		excluded := has("!"+s.name) || s.minimal && has("!min") || !s.minimal && has("!all")
		if slices.ContainsFunc(s.names(), has) || (s.minimal || has("all")) && !excluded {
			wanted[s.name] = true
			for required := range strings.FieldsSeq(s.requires) {
				wanted[required] = true
			}
		}
	}
	var collectors []collector
	for _, s := range subsets {
		if wanted[s.name] {
			collectors = append(collectors, s.collectors...)
		}
	}
	return collectors, nil
}

// checkSubsets refuses an unknown subset. Excluding one is harmless.
func checkSubsets(words []string) error {
	known := []string{"all", "min"}
	for _, s := range subsets {
		known = append(known, s.names()...)
	}
	for _, word := range words {
		if !strings.HasPrefix(word, "!") && !slices.Contains(known, word) {
			slices.Sort(known)
			return fmt.Errorf("gather_subset has no subset %q; there are %s", word, strings.Join(known, ", "))
		}
	}
	return nil
}
