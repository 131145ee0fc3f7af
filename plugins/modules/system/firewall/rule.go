package firewall

import (
	"cmp"
	"slices"
	"strings"
)

// A rule holds the parameters that say which packets are meant, and what becomes of them.
type rule struct {
	Protocol         string   `json:"protocol"`
	Source           string   `json:"source"`
	Destination      string   `json:"destination"`
	Match            []string `json:"match"`
	InInterface      string   `json:"in_interface"`
	OutInterface     string   `json:"out_interface"`
	Fragment         string   `json:"fragment"`
	SourcePort       string   `json:"source_port"`
	DestinationPort  string   `json:"destination_port"`
	DestinationPorts []string `json:"destination_ports"`
	Syn              string   `json:"syn"`
	Ctstate          []string `json:"ctstate"`
	SrcRange         string   `json:"src_range"`
	DstRange         string   `json:"dst_range"`
	MatchSet         string   `json:"match_set"`
	MatchSetFlags    string   `json:"match_set_flags"`
	Limit            string   `json:"limit"`
	LimitBurst       string   `json:"limit_burst"`
	UIDOwner         string   `json:"uid_owner"`
	GIDOwner         string   `json:"gid_owner"`
	ICMPType         string   `json:"icmp_type"`
	Comment          string   `json:"comment"`
	TCPFlags         struct {
		Flags []string `json:"flags"`
		Set   []string `json:"flags_set"`
	} `json:"tcp_flags"`

	Jump          string `json:"jump"`
	Goto          string `json:"goto"`
	Gateway       string `json:"gateway"`
	LogPrefix     string `json:"log_prefix"`
	LogLevel      string `json:"log_level"`
	ToDestination string `json:"to_destination"`
	ToSource      string `json:"to_source"`
	ToPorts       string `json:"to_ports"`
	DSCPMark      string `json:"set_dscp_mark"`
	DSCPClass     string `json:"set_dscp_mark_class"`
	RejectWith    string `json:"reject_with"`
	SetCounters   string `json:"set_counters"`
}

// A spelling is a rule as arguments of iptables.
type spelling []string

// text adds an option if it has a value.
func (s *spelling) text(option, value string) {
	if value != "" {
		*s = append(*s, option, value)
	}
}

// test adds an option whose value may start with ! to turn it round.
func (s *spelling) test(option, value string) {
	if rest, negated := strings.CutPrefix(value, "!"); negated {
		*s = append(*s, "!", option, strings.TrimSpace(rest))
	} else {
		s.text(option, value)
	}
}

// load adds an extension if any of its options has a value.
func (s *spelling) load(extension string, values ...string) {
	if cmp.Or(values...) != "" {
		*s = append(*s, "-m", extension)
	}
}

// words spells the rule, without its counters. Rules are the same to iptables only if their extensions come in the
// same order, so this one must not change: it is how rules that Ansible added are recognised.
func (r *rule) words(ipv6 bool) []string {
	var s spelling
	s.test("-p", r.Protocol)
	s.test("-s", r.Source)
	s.test("-d", r.Destination)
	for _, extension := range r.Match {
		s.text("-m", extension)
	}
	if len(r.TCPFlags.Flags) > 0 {
		s.test("--tcp-flags", strings.Join(r.TCPFlags.Flags, ","))
		s = append(s, cmp.Or(strings.Join(r.TCPFlags.Set, ","), "NONE"))
	}
	r.spellTarget(&s)
	r.spellRoute(&s)
	r.spellExtensions(&s)
	if r.Jump == "" && r.RejectWith != "" {
		s.text("-j", "REJECT")
	}
	s.text("--reject-with", r.RejectWith)
	if ipv6 {
		s.test("--icmpv6-type", r.ICMPType)
	} else {
		s.test("--icmp-type", r.ICMPType)
	}
	s.load("comment", r.Comment)
	s.text("--comment", r.Comment)
	return s
}

func (r *rule) spellTarget(s *spelling) {
	switch {
	case r.Jump == "" && r.LogPrefix+r.LogLevel != "":
		s.text("-j", "LOG")
	case r.Jump == "" && r.DSCPMark+r.DSCPClass != "":
		s.text("-j", "DSCP")
	default:
		s.text("-j", r.Jump)
	}
	s.text("--gateway", r.Gateway)
	s.text("--log-prefix", r.LogPrefix)
	s.text("--log-level", r.LogLevel)
	s.text("--to-destination", r.ToDestination)
	s.load("multiport", r.DestinationPorts...)
	s.test("--dports", strings.Join(r.DestinationPorts, ","))
	s.text("--to-source", r.ToSource)
	s.text("-g", r.Goto)
}

func (r *rule) spellRoute(s *spelling) {
	s.test("-i", r.InInterface)
	s.test("-o", r.OutInterface)
	switch fragment := strings.ToLower(r.Fragment); {
	case strings.HasPrefix(fragment, "!"):
		*s = append(*s, "!", "-f")
	case !slices.Contains([]string{"", "false", "no"}, fragment):
		*s = append(*s, "-f")
	}
	s.test("--source-port", r.SourcePort)
	s.test("--destination-port", r.DestinationPort)
	s.text("--to-ports", r.ToPorts)
	s.text("--set-dscp", r.DSCPMark)
	s.text("--set-dscp-class", r.DSCPClass)
	switch r.Syn {
	case "match":
		*s = append(*s, "--syn")
	case "negate":
		*s = append(*s, "!", "--syn")
	}
}

func (r *rule) spellExtensions(s *spelling) {
	loadOnce := func(extension string, values ...string) {
		if !slices.Contains(r.Match, extension) {
			s.load(extension, values...)
		}
	}
	if states := strings.Join(r.Ctstate, ","); slices.Contains(r.Match, "state") && !slices.Contains(r.Match, "conntrack") {
		s.test("--state", states)
	} else {
		loadOnce("conntrack", states)
		s.test("--ctstate", states)
	}
	loadOnce("iprange", r.SrcRange, r.DstRange)
	s.test("--src-range", r.SrcRange)
	s.test("--dst-range", r.DstRange)
	if loadOnce("set", r.MatchSet); r.MatchSet != "" {
		s.test("--match-set", r.MatchSet)
		*s = append(*s, r.MatchSetFlags)
	}
	s.load("limit", r.Limit, r.LimitBurst)
	s.text("--limit", r.Limit)
	s.text("--limit-burst", r.LimitBurst)
	s.load("owner", r.UIDOwner)
	s.test("--uid-owner", r.UIDOwner)
	s.load("owner", r.GIDOwner)
	s.test("--gid-owner", r.GIDOwner)
}
