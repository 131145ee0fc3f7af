package main

import (
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/sdk/module"
)

// addEthtoolFacts adds an interface's offloads and its kinds of timestamp, if the target has ethtool.
func addEthtoolFacts(s *survey, device string, facts *module.Object) {
	if output, ok := s.output("ethtool", "-k", device); ok {
		features := object()
		for line := range strings.Lines(output) {
			if name, state, found := strings.Cut(strings.TrimSpace(line), ": "); found {
				features.Set(strings.ReplaceAll(name, "-", "_"), state)
			}
		}
		facts.Set("features", features)
	}
	output, ok := s.output("ethtool", "-T", device)
	if !ok {
		return
	}
	// Only older versions of ethtool print the kernel's constants, and with newer ones Ansible's lists are empty too.
	constants := func(prefix string) (names []string) {
		for _, rest := range strings.Split(output, "("+prefix)[1:] {
			names = append(names, strings.ToLower(before(rest, ")")))
		}
		return names
	}
	facts.Set("timestamping", constants("SOF_TIMESTAMPING_")).Set("hw_timestamp_filters", constants("HWTSTAMP_FILTER_"))
	_, clock, _ := strings.Cut(output, "PTP Hardware Clock: ")
	if index, err := strconv.Atoi(before(clock, "\n")); err == nil {
		facts.Set("phc_index", index)
	}
}
