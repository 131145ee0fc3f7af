package jinja

import (
	"slices"
	"strings"
)

// branching holds the statements whose bodies may never be rendered.
var branching = wordSet("if for macro call block")

// stretch is a part of a template's source, with both ends.
type stretch struct{ from, to int }

// conditionalStretches returns the tags that a rendering may pass over, in whole or in part. It errs towards yes.
func conditionalStretches(tokens []token) []stretch {
	stretches := []stretch{}
	start, depth := 0, 0
	for i, t := range tokens {
		switch t.kind {
		case tokenPrintStart, tokenBlockStart:
			start = i
		case tokenPrintEnd, tokenBlockEnd, tokenEOF:
			words, statement := tokens[start:i], ""
			if len(words) > 1 && words[0].kind == tokenBlockStart {
				words, statement = words[2:], words[1].text
			}
			if depth > 0 || slices.ContainsFunc(words, func(t token) bool { return t.is("if") || t.is("and") || t.is("or") }) {
				stretches = append(stretches, stretch{tokens[start].at, t.at})
			}
			if branching[statement] {
				depth++
			} else if opener, ends := strings.CutPrefix(statement, "end"); ends && branching[opener] {
				depth--
			}
			start = i
		}
	}
	return stretches
}

// isConditional reports whether a rendering may pass over a place in the source.
func (p *parser) isConditional(at int) bool {
	if p.conditional == nil {
		p.conditional = conditionalStretches(p.tokens)
	}
	i, _ := slices.BinarySearchFunc(p.conditional, at, func(s stretch, at int) int { return s.to - at })
	return i < len(p.conditional) && p.conditional[i].from <= at
}
