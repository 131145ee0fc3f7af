package jinja

import (
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/fqcn"
)

// Dependence is what a template's words say about its result, beyond the variables that it asks for. It errs towards
// yes, since a word may stand in a branch that is not taken.
type Dependence struct {
	// Time and Chance say that the result may depend on the clock, or on a random value.
	Time, Chance bool
	// Facts has the keys that it takes from ansible_facts by name.
	Facts []string
}

// Dependence returns what t depends on.
func (t *Template) Dependence() Dependence { return t.dependence }

// tokenAt returns an empty token for a place past either end.
func (p *parser) tokenAt(i int) token {
	if i < 0 || i >= len(p.tokens) {
		return token{}
	}
	return p.tokens[i]
}

// noteDependence looks at the name or string at a place.
func (p *parser) noteDependence(i int) {
	d := &p.dependence
	switch fqcn.Last(p.tokens[i].text) {
	case "ansible_facts":
		key := p.tokenAt(i + 2)
		if key.text == "get" {
			key = p.tokenAt(i + 4)
		}
		if key.kind == tokenName || key.kind == tokenString {
			d.Facts = append(d.Facts, key.text)
		}
	case "template_run_date":
		d.Time = true
	case "now":
		d.Time = d.Time || p.tokenAt(i+1).text == "("
	case "strftime":
		// Its first argument is the time to show.
		count, names := p.argumentsAfter(i)
		d.Time = d.Time || p.isFilter(i) && count == len(names) && !slices.Contains(names, "second")
	case "random", "shuffle", "random_mac":
		count, names := p.argumentsAfter(i)
		seeded := slices.Contains(names, "seed") || fqcn.Last(p.tokens[i].text) != "random" && count > 0
		d.Chance = d.Chance || p.isFilter(i) && !seeded
	case "password_hash", "vault":
		// Their second argument is the salt.
		count, names := p.argumentsAfter(i)
		d.Chance = d.Chance || p.isFilter(i) && count-len(names) < 2 && !slices.Contains(names, "salt")
	}
}

// isFilter reports whether the word at a place names a filter, by its short or full name, or as map's first argument.
func (p *parser) isFilter(i int) bool {
	if p.tokens[i].kind == tokenString {
		return p.tokenAt(i-2).text == "map"
	}
	for p.tokenAt(i-1).text == "." {
		i -= 2
	}
	return p.tokenAt(i-1).text == "|" || p.tokenAt(i-1).text == "filter"
}

// argumentsAfter counts the arguments that follow the word at a place, and returns the names of those that have one.
func (p *parser) argumentsAfter(i int) (count int, names []string) {
	if p.tokenAt(i+1).text != "(" || p.tokenAt(i+2).is(")") {
		return 0, nil
	}
	for at, depth := i+2, 1; depth > 0 && at < len(p.tokens); at++ {
		switch t := p.tokens[at]; {
		case t.is("(") || t.is("[") || t.is("{"):
			depth++
		case t.is(")") || t.is("]") || t.is("}"):
			depth--
		case depth == 1 && t.is(","):
			count++
		case depth == 1 && t.is("="):
			names = append(names, p.tokens[at-1].text)
		}
	}
	return count + 1, names
}
