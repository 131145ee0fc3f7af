// Package resolver chooses one version of each collection so that every requirement holds. It tries the versions in the
// order that it is given them, and after a dead end goes straight back to the last choice that had a part in it.
package resolver

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/app/galaxy/versions"
	"github.com/playwarden/playwarden/host/internal/base/diag"
)

// maxSteps bounds the search, which can take exponential time.
const maxSteps = 200_000

// Need is a requirement on one collection.
type Need[C Candidate] struct {
	Name  string
	Range versions.Range
	// Only holds the one candidate of a source such as a repository, if the need names one.
	Only []C
	// By is the collection that has the need. For the user's own it is empty, and Pos is where it was written.
	By  string
	Pos diag.Pos
}

// Candidate is one version of a collection.
type Candidate interface {
	Version() string
}

// Provider knows what there is.
type Provider[C Candidate] interface {
	// Candidates gives versions of a collection, the most wanted first. It is only drawn on as far as is needed.
	Candidates(name string, needs []Need[C]) iter.Seq2[C, error]
	// Needs returns a candidate's dependencies.
	Needs(C) ([]Need[C], error)
	// Offered says, for a message, which versions there are.
	Offered(name string) string
}

type search[C Candidate] struct {
	Provider[C]
	chosen map[string]C
	steps  int
}

// deadEnd is a failure that another version of one of its culprits might avoid.
type deadEnd struct {
	problem  error
	culprits map[string]bool
}

func (d *deadEnd) Error() string { return d.problem.Error() }

// Resolve returns a candidate for each collection that is needed. Earlier needs get their wish first.
func Resolve[C Candidate](p Provider[C], needs []Need[C]) (map[string]C, error) {
	s := &search[C]{Provider: p, chosen: map[string]C{}}
	err := s.solve(needs)
	if end, ok := errors.AsType[*deadEnd](err); ok {
		err = end.problem
	}
	return s.chosen, err
}

func (s *search[C]) solve(needs []Need[C]) error {
	name, ok := s.next(needs)
	if !ok {
		return nil
	}
	own := needsOn(name, needs)
	end := &deadEnd{culprits: map[string]bool{}}
	for candidate, err := range s.candidates(name, own) {
		if err != nil {
			return err
		}
		if slices.ContainsFunc(own, func(n Need[C]) bool { return !n.allows(candidate) }) {
			continue
		}
		err := s.try(name, candidate, needs)
		deeper, failed := errors.AsType[*deadEnd](err)
		if !failed {
			return err
		}
		delete(s.chosen, name)
		if !deeper.culprits[name] {
			return deeper
		}
		maps.Copy(end.culprits, deeper.culprits)
		if end.problem == nil {
			end.problem = deeper.problem
		}
	}
	if end.problem == nil {
		end.problem = s.conflict(name, own)
	}
	for _, need := range own {
		end.culprits[need.By] = true
	}
	return end
}

// next returns a collection that is still open. Those that leave no choice come first.
func (s *search[C]) next(needs []Need[C]) (name string, ok bool) {
	for _, need := range needs {
		if _, done := s.chosen[need.Name]; done {
			continue
		}
		if need.Only != nil {
			return need.Name, true
		}
		if !ok {
			name, ok = need.Name, true
		}
	}
	return name, ok
}

func (s *search[C]) candidates(name string, needs []Need[C]) iter.Seq2[C, error] {
	for _, need := range needs {
		if need.Only != nil {
			return func(yield func(C, error) bool) { yield(need.Only[0], nil) }
		}
	}
	return s.Candidates(name, needs)
}

func (s *search[C]) try(name string, candidate C, needs []Need[C]) error {
	if s.steps++; s.steps > maxSteps {
		return diag.Errorf(diag.Pos{}, "no set of versions was found in %d attempts", maxSteps).WithHint("narrow the range of %s", name)
	}
	more, err := s.Needs(candidate)
	if err != nil {
		return err
	}
	s.chosen[name] = candidate
	needs = slices.Concat(needs, more)
	for _, need := range more {
		if earlier, done := s.chosen[need.Name]; done && !need.allows(earlier) {
			return &deadEnd{s.conflict(need.Name, needsOn(need.Name, needs)), map[string]bool{name: true, need.Name: true}}
		}
	}
	return s.solve(needs)
}

func needsOn[C Candidate](name string, needs []Need[C]) (own []Need[C]) {
	for _, need := range needs {
		if need.Name == name {
			own = append(own, need)
		}
	}
	return own
}

func (n Need[C]) allows(c C) bool {
	return n.Range.Allows(c.Version()) && (n.Only == nil || n.Only[0].Version() == c.Version())
}

func (s *search[C]) conflict(name string, needs []Need[C]) error {
	var sides []string
	var pos diag.Pos
	for _, need := range needs {
		who, what := "the command line", need.Range.String()
		if need.By != "" {
			who = need.By + " " + s.chosen[need.By].Version()
		} else if need.Pos.Known() {
			who, pos = need.Pos.String(), pos.Or(need.Pos)
		}
		if need.Only != nil {
			what = fmt.Sprintf("%s from a source that has %s", what, need.Only[0].Version())
		}
		sides = append(sides, who+" needs "+what)
	}
	problem := diag.Errorf(pos, "no version of %s will do: %s", name, strings.Join(sides, ", and "))
	problem.Hint = s.Offered(name)
	return problem
}
