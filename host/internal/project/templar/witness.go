package templar

import "github.com/playwarden/playwarden/host/internal/format/jinja"

// Witness hears what a Templar's results rest on, besides variables. It is called on the goroutine that evaluates.
type Witness interface {
	// Unsteady is told of something that may differ in another run, such as "the time".
	Unsteady(what string)
	// Fact is told of a key that a template takes from ansible_facts.
	Fact(name string)
	// Sought is told of a path on the controller that is looked for, whether or not it is there. A pattern says that
	// the names in it which match are too, and WholeTree that all under it is.
	Sought(path, pattern string)
}

// WholeTree is a pattern of Sought.
const WholeTree = "/"

// What Unsteady is told most often.
const (
	Time   = "the time"
	Chance = "a random value"
)

// WitnessedBy returns a Templar that has a witness, as do those derived from it.
func (t *Templar) WitnessedBy(witness Witness) *Templar {
	derived := *t
	derived.witness = witness
	return &derived
}

// NoteUnsteady is how a lookup says that it may give something else in another run.
func (t *Templar) NoteUnsteady(what string) {
	if t.witness != nil {
		t.witness.Unsteady(what)
	}
}

// NoteSought is how a lookup says that it looks for a file: see Witness.Sought.
func (t *Templar) NoteSought(path, pattern string) {
	if t.witness != nil {
		t.witness.Sought(path, pattern)
	}
}

// NoteSought implements jinja.Seeker.
func (h *host) NoteSought(path, pattern string) { h.t.NoteSought(path, pattern) }

func (t *Templar) noteDependence(parsed *jinja.Template) {
	if t.witness == nil {
		return
	}
	dependence := parsed.Dependence()
	if dependence.Time {
		t.witness.Unsteady(Time)
	}
	if dependence.Chance {
		t.witness.Unsteady(Chance)
	}
	for _, name := range dependence.Facts {
		t.witness.Fact(name)
	}
}
