// Package grant describes what a plugin asks for and what an operator has allowed it.
package grant

import (
	"fmt"
	"net"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/kinds"
)

// The kinds of grant that are not capabilities of the ABI. Each always names one thing.
const (
	// Env is an environment variable of the controller.
	Env abi.Capability = "env"
	// Config is a key of ansible.cfg, as section.key.
	Config abi.Capability = "config"
)

var known = append(kinds.Capabilities(), Env, Config)

// Grant is one permission. It is written KIND, or KIND:ONLY.
type Grant struct {
	Kind abi.Capability
	// Only, if set, is the one path, program, host, variable or key that the grant covers.
	Only string
}

// Parse reads a grant as it is written.
func Parse(text string) (Grant, error) {
	kind, only, narrowed := strings.Cut(text, ":")
	g := Grant{abi.Capability(kind), only}
	var needs string
	switch {
	case !slices.Contains(known, g.Kind):
		return g, fmt.Errorf("%q is not a grant; there are %v", text, known)
	case g.isSetting() && only == "":
		needs = "a name after the colon"
	case !narrowed:
	case g.Kind == abi.CapController || g.Kind == abi.CapRsync:
		needs = "nothing after it, since it covers only the files that a task or a setting names"
	case g.Kind == abi.CapArtifacts || g.Kind == abi.CapConnection:
		needs = "nothing after it"
	case only == "" || strings.ContainsFunc(only, unicode.IsControl):
		needs = "something to narrow it to after the colon"
	case g.Kind == abi.CapNetwork && !isHost(only):
		needs = "HOST, HOST:PORT or *.DOMAIN after the colon"
	case g.Kind == abi.CapExecute && strings.Contains(only, "/") && !isPlainPath(only):
		needs = "a program's name or absolute path after the colon"
	case (g.Kind == abi.CapRead || g.Kind == abi.CapWrite) && !isPlainPath(only):
		needs = `an absolute path after the colon, without ".." or wildcards`
	}
	if needs != "" {
		return g, fmt.Errorf("the grant %q needs %s", text, needs)
	}
	return g, nil
}

func isPlainPath(text string) bool {
	return path.IsAbs(text) && !strings.ContainsAny(text, "*?") && !slices.Contains(strings.Split(text, "/"), "..")
}

func isHost(text string) bool {
	if host, port, err := net.SplitHostPort(text); err == nil {
		if _, err := strconv.ParseUint(port, 10, 16); err != nil {
			return false
		}
		text = host
	}
	name := strings.TrimPrefix(text, "*.")
	return net.ParseIP(text) != nil || name != "" && !strings.ContainsAny(name, "*/:@[] ")
}

func (g Grant) isSetting() bool { return g.Kind == Env || g.Kind == Config }

func (g Grant) String() string {
	if g.Only == "" {
		return string(g.Kind)
	}
	return string(g.Kind) + ":" + g.Only
}

// MarshalText returns the grant as it is written.
func (g Grant) MarshalText() ([]byte, error) { return []byte(g.String()), nil }

// UnmarshalText is Parse.
func (g *Grant) UnmarshalText(text []byte) (err error) {
	*g, err = Parse(string(text))
	return err
}

// answers reports whether g is what a manifest asks for, or a narrower form of it.
func (g Grant) answers(asked Grant) bool {
	return g.Kind == asked.Kind && (asked.Only == "" || g.Only == asked.Only)
}

// Set is a list of grants, each once.
type Set []Grant

// ParseList reads grants with commas between them.
func ParseList(text string) (Set, error) {
	var s Set
	for word := range strings.SplitSeq(text, ",") {
		g, err := Parse(strings.TrimSpace(word))
		if err != nil {
			return nil, err
		}
		s = s.With(g)
	}
	return s, nil
}

// Asked returns what the manifests of some plugins ask for.
func Asked(plugins ...abi.Plugin) Set {
	var s Set
	for _, p := range plugins {
		for _, capability := range p.Capabilities {
			s = s.With(Grant{Kind: capability})
		}
		for i := range p.Options {
			s = s.With(ForOption(&p, &p.Options[i])...)
		}
	}
	return s
}

// ForOption returns the grants that an option's sources need. A plugin's own section of ansible.cfg needs none.
func ForOption(p *abi.Plugin, option *abi.Option) Set {
	var s Set
	kind := kinds.Of(p.Kind)
	if !kind.OptionsAreVariables {
		for _, name := range option.Env {
			s = s.With(Grant{Env, name})
		}
	}
	own := kind.ConfigPrefix + fqcn.Last(p.Name) + "."
	for _, key := range option.Config {
		if kind.ConfigPrefix != "" && !strings.HasPrefix(key, own) {
			s = s.With(Grant{Config, key})
		}
	}
	return s
}

// With returns s and those of more that it lacks.
func (s Set) With(more ...Grant) Set {
	s = slices.Clip(s)
	for _, g := range more {
		if !slices.Contains(s, g) {
			s = append(s, g)
		}
	}
	return s
}

// Answers reports whether s grants something that is asked for, whole or narrowed.
func (s Set) Answers(asked Grant) bool {
	return slices.ContainsFunc(s, func(g Grant) bool { return g.answers(asked) })
}

// Lacks returns what is asked for and s does not answer.
func (s Set) Lacks(asked Set) Set { return slices.DeleteFunc(slices.Clone(asked), s.Answers) }

// Split parts the grants that answer something that is asked for from the others.
func (s Set) Split(asked Set) (wanted, unwanted Set) {
	for _, g := range s {
		if slices.ContainsFunc(asked, g.answers) {
			wanted = append(wanted, g)
		} else {
			unwanted = append(unwanted, g)
		}
	}
	return wanted, unwanted
}

// Narrowed returns what a capability is narrowed to, or nil if it is granted whole or not at all.
func (s Set) Narrowed(kind abi.Capability) []string {
	if slices.Contains(s, Grant{Kind: kind}) {
		return nil
	}
	var only []string
	for _, g := range s {
		if g.Kind == kind {
			only = append(only, g.Only)
		}
	}
	return only
}

// String returns the grants as ParseList reads them, or "none".
func (s Set) String() string {
	if len(s) == 0 {
		return "none"
	}
	words := make([]string, len(s))
	for i, g := range s {
		words[i] = g.String()
	}
	return strings.Join(words, ",")
}
