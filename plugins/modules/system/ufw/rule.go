package ufw

import (
	"strconv"
	"strings"
)

type rule struct {
	Rule         string `json:"rule"`
	Route        bool   `json:"route"`
	Delete       bool   `json:"delete"`
	Insert       *int   `json:"insert"`
	RelativeTo   string `json:"insert_relative_to"`
	Direction    string `json:"direction"`
	Interface    string `json:"interface"`
	InterfaceIn  string `json:"interface_in"`
	InterfaceOut string `json:"interface_out"`
	Log          bool   `json:"log"`
	FromIP       string `json:"from_ip"`
	FromPort     string `json:"from_port"`
	ToIP         string `json:"to_ip"`
	ToPort       string `json:"to_port"`
	Proto        string `json:"proto"`
	Name         string `json:"name"`
	Comment      string `json:"comment"`
}

// words returns ufw's arguments for the rule. A position of "" puts it last.
func (r rule) words(position string) (words []string) {
	flag := func(wanted bool, word string) {
		if wanted {
			words = append(words, word)
		}
	}
	clause := func(keywords, value string) {
		if value != "" {
			words = append(append(words, strings.Fields(keywords)...), value)
		}
	}
	flag(r.Route, "route")
	flag(r.Delete, "delete")
	clause("insert", position)
	clause("", r.Rule)
	clause("", r.Direction)
	clause("on", r.Interface)
	clause("in on", r.InterfaceIn)
	clause("out on", r.InterfaceOut)
	flag(r.Log, "log")
	clause("from", strings.TrimSpace(r.FromIP))
	clause("port", strings.TrimSpace(r.FromPort))
	clause("to", strings.TrimSpace(r.ToIP))
	clause("port", strings.TrimSpace(r.ToPort))
	clause("proto", r.Proto)
	clause("app", r.Name)
	clause("comment", r.Comment)
	return words
}

// position returns the number that the rule is to get, given the output of "ufw status numbered". Past the last rule
// it is "", since ufw refuses such a number.
func (r rule) position(numbered string) string {
	var last, lastIPv4 int
	for line := range strings.Lines(numbered) {
		head, _, _ := strings.Cut(line, "]")
		number, err := strconv.Atoi(strings.TrimLeft(head, "[ "))
		if err != nil {
			continue
		}
		last = number
		// ufw leaves a rule with an IPv6 address unmarked. Ansible counts it as IPv4, and rules must get the same order here.
		if !strings.Contains(line, "(v6)") {
			lastIPv4 = number
		}
	}
	anchors := map[string]int{"first-ipv4": 1, "last-ipv4": max(lastIPv4, 1), "first-ipv6": lastIPv4 + 1, "last-ipv6": max(last, lastIPv4+1)}
	position := anchors[r.RelativeTo] + *r.Insert
	if position > last {
		return ""
	}
	return strconv.Itoa(position)
}

func (f *firewall) setRule() (changed bool, err error) {
	if f.Rule == "" {
		return false, nil
	}
	position := ""
	if f.Insert != nil && !f.Delete {
		numbered, err := f.output("status", "numbered")
		if err != nil {
			return false, err
		}
		position = f.position(numbered)
	}
	if !f.call.Check {
		_, err = f.output(f.words(position)...)
		return false, err // The stored rules tell.
	}
	proposed, err := f.output(append([]string{"--dry-run"}, f.words(position)...)...)
	// A dry run prints each file that it would write.
	for _, file := range strings.Split(proposed, "*filter\n")[1:] {
		family := 0
		if strings.HasPrefix(file, ":ufw6-") {
			family = 1
		}
		changed = changed || ruleSummaries(file) != f.before.rules[family]
	}
	return changed, err
}

// ruleSummaries returns the one line that a file of ufw's has for each rule.
func ruleSummaries(file string) string {
	var summaries strings.Builder
	for line := range strings.Lines(file) {
		if strings.HasPrefix(line, "### tuple") {
			summaries.WriteString(line)
		}
	}
	return summaries.String()
}
