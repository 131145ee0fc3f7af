package settings

import (
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/sdk/module"
)

// A linkGroup is what update-alternatives knows under one name. Red Hat's does not tell the links.
type linkGroup struct {
	manual        bool
	link, current string
	members       map[string]*member // by path
}

type member struct {
	priority    int
	family      string
	subcommands []subcommand
}

type subcommand struct {
	Name string `json:"name"`
	Path string `json:"path"`
	Link string `json:"link"`
}

// parseLinkGroup reads the output of --display, in Debian's form or Red Hat's.
func parseLinkGroup(text string) *linkGroup {
	g, links := &linkGroup{members: map[string]*member{}}, map[string]string{}
	heading, text, _ := strings.Cut(text, "\n")
	g.manual = strings.HasSuffix(heading, "manual mode") || strings.HasSuffix(heading, "status is manual.")
	var last *member
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		word, rest, _ := strings.Cut(line, " ")
		name, rest, _ := strings.Cut(rest, " ")
		link, isLink := strings.CutPrefix(rest, "is ")
		switch follower := word == "slave" || word == "follower"; {
		case strings.HasPrefix(line, "/") && strings.Contains(line, " priority "):
			cut := strings.LastIndex(line, " - ")
			last = parseMember(strings.Fields(line[cut+1:]))
			g.members[line[:max(cut, 0)]] = last
		case word == "link" && isLink:
			g.link = link
		case word == "link" && name == "currently":
			g.current = strings.TrimPrefix(rest, "points to ")
		case follower && isLink:
			links[name] = link
		case follower && last != nil && rest != "(null)":
			name = strings.TrimSuffix(name, ":")
			last.subcommands = append(last.subcommands, subcommand{Name: name, Path: rest, Link: links[name]})
		}
	}
	return g
}

func parseMember(words []string) *member {
	m := new(member)
	for i := 1; i < len(words); i++ {
		switch words[i-1] {
		case "family":
			m.family = words[i]
		case "priority":
			m.priority, _ = strconv.Atoi(words[i])
		}
	}
	return m
}

// describe returns the state of one alternative, for a diff.
func (g *linkGroup) describe(path string) *module.Object {
	o, m := module.NewObject(), g.members[path]
	switch {
	case len(g.members) == 0:
		return o
	case m == nil:
		return o.Set("state", absent)
	case g.manual && g.current == path:
		o.Set("state", selected)
	default:
		o.Set("state", present)
	}
	o.Set("path", path).Set("priority", m.priority).Set("link", g.link)
	if len(m.subcommands) > 0 {
		o.Set("subcommands", m.subcommands)
	}
	return o
}
