package inventory

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/internal/python/pyre"
)

var (
	colonSeparated = regexp.MustCompile(`(?:[^\s:\[\]]|\[[^\]]*\])+`)
	subscripted    = regexp.MustCompile(`^(.+)\[(?:(-?[0-9]+)|([0-9]+)([:-])([0-9]*))\]$`)
)

// Select returns the hosts that the patterns name, and the terms that name nothing. A pattern may hold several terms.
func (inv *Inventory) Select(patterns ...string) (hosts []*Host, unmatched []string, err error) {
	if strings.Join(patterns, "") == "" {
		return nil, nil, nil
	}
	var terms []string
	for _, pattern := range patterns {
		terms = append(terms, splitPattern(pattern)...)
	}
	inv.mu.Lock()
	defer inv.mu.Unlock()
	s := selection{graph: inv.graph}
	hosts, err = s.evaluate(terms)
	return hosts, s.unmatched, err
}

// Mismatch applies the setting host_pattern_mismatch to the terms that Select or Limit found nothing for.
func (inv *Inventory) Mismatch(pos diag.Pos, unmatched []string) error {
	var problems diag.List
	for _, term := range unmatched {
		problem := diag.Errorf(pos, "no host or group matches %q", term).Suggest(term, inv.groupNames())
		switch config.HostPatternMismatch.Get(inv.options.Config) {
		case "error":
			problems.Add(problem)
		case "warning":
			inv.options.Warn.At(pos, "%s", brief(problem))
		}
	}
	return problems.Err()
}

func (inv *Inventory) groupNames() []string {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	return namesOfGroups(inv.graph.groups)
}

// splitPattern splits at commas. Without any it splits at colons and white space, unless it is one address.
func splitPattern(pattern string) []string {
	terms := strings.Split(pattern, ",")
	if len(terms) == 1 {
		if _, _, isAddress := splitAddress(pattern); !isAddress {
			terms = colonSeparated.FindAllString(pattern, -1)
		}
	}
	for i := range terms {
		terms[i] = strings.TrimSpace(terms[i])
	}
	return slices.DeleteFunc(terms, func(term string) bool { return term == "" })
}

type selection struct {
	*graph
	unmatched []string
}

// evaluate unites the plain terms, or takes all if there is none. Only then does it apply those with & and !.
func (s *selection) evaluate(terms []string) ([]*Host, error) {
	narrows := func(term string) bool { return term[0] == '&' || term[0] == '!' }
	plain := slices.DeleteFunc(slices.Clone(terms), narrows)
	if len(plain) == 0 {
		plain = []string{"all"}
	}
	hosts, err := s.unite(plain)
	if err != nil {
		return nil, err
	}
	// Exclusions are gathered first, since a limit file may hold very many.
	excluded := map[*Host]bool{}
	for _, term := range terms {
		if !narrows(term) {
			continue
		}
		matched, err := s.match(term[1:])
		if err != nil {
			return nil, err
		}
		if term[0] == '&' {
			kept := setOf(matched)
			hosts = slices.DeleteFunc(hosts, func(h *Host) bool { return !kept[h] })
			continue
		}
		for _, h := range matched {
			excluded[h] = true
		}
	}
	return slices.DeleteFunc(hosts, func(h *Host) bool { return excluded[h] }), nil
}

func (s *selection) unite(terms []string) (hosts []*Host, err error) {
	seen := map[*Host]bool{}
	for _, term := range terms {
		var matched []*Host
		if n := s.hostNamed[term]; n != nil {
			matched = []*Host{n.Host}
		} else if matched, err = s.match(term); err != nil {
			return nil, err
		}
		for _, h := range matched {
			if !seen[h] {
				seen[h], hosts = true, append(hosts, h)
			}
		}
	}
	return hosts, nil
}

func setOf(hosts []*Host) map[*Host]bool {
	set := make(map[*Host]bool, len(hosts))
	for _, h := range hosts {
		set[h] = true
	}
	return set
}

// match returns the hosts of one term, which may end in a subscript. A host may come more than once.
func (s *selection) match(term string) ([]*Host, error) {
	if term == "" {
		return nil, errors.New("a host pattern has a & or ! with nothing after it")
	}
	m := subscripted.FindStringSubmatch(term)
	if m == nil || term[0] == '~' {
		return s.enumerate(term)
	}
	hosts, err := s.enumerate(m[1])
	if len(hosts) == 0 {
		return nil, err
	}
	if m[4] == "-" {
		s.Warn.At(diag.Pos{}, "write the subscript of %s with a colon: [%s:%s]", term, m[3], m[5])
	}
	// A number that is too large comes back as the largest int, which is right for a subscript.
	first, _ := strconv.Atoi(m[2] + m[3])
	last, _ := strconv.Atoi(m[5])
	if m[4] != "" && m[5] == "" {
		last = len(hosts)
	}
	if last > 0 {
		end := min(last, len(hosts)-1) + 1
		return hosts[min(first, end):end], nil
	}
	if first < -len(hosts) || first >= len(hosts) {
		return nil, diag.Errorf(diag.Pos{}, "the pattern %s is out of range", term).
			WithHint("%s has the subscripts 0 to %d", m[1], len(hosts)-1)
	}
	return []*Host{hosts[(first+len(hosts))%len(hosts)]}, nil
}

// enumerate returns the members of the groups that a name, a glob or a regular expression matches, and then the
// hosts that it matches.
func (s *selection) enumerate(term string) ([]*Host, error) {
	groups, hosts, err := s.matching(term)
	if err != nil {
		return nil, fmt.Errorf("the host pattern %s is not valid: %w", term, err)
	}
	var found []*Host
	for _, gr := range groups {
		found = append(found, s.members(gr)...)
	}
	for _, n := range hosts {
		found = append(found, n.Host)
	}
	switch {
	case len(found) == 0 && isLocalName(term):
		found = []*Host{s.find(term).Host}
	case len(found) == 0 && len(groups) == 0:
		s.unmatched = append(s.unmatched, term)
	}
	return found, nil
}

func (s *selection) matching(term string) (groups []*group, hosts []*node, err error) {
	matches := func(name string) bool { return pyre.Fnmatch(name, term) }
	if expression, ok := strings.CutPrefix(term, "~"); ok {
		re, failure := pyre.Compile(expression, 0)
		if failure != nil {
			return nil, nil, failure
		}
		matches = func(name string) bool {
			m, failure := re.Match(name)
			if failure != nil {
				err = failure
			}
			return m != nil
		}
	} else if !strings.ContainsAny(term, "*?[") {
		if gr := s.named[term]; gr != nil {
			groups = append(groups, gr)
		}
		if n := s.hostNamed[term]; n != nil && (groups == nil || strings.Contains(term, ".")) {
			hosts = append(hosts, n)
		}
		return groups, hosts, nil
	}
	groups = slices.DeleteFunc(slices.Clone(s.groups), func(gr *group) bool { return !matches(gr.name) })
	hosts = slices.DeleteFunc(slices.Clone(s.hosts), func(n *node) bool { return err != nil || !matches(n.Name) })
	return groups, hosts, err
}
