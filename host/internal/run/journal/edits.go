package journal

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
)

// Include loads what an include names, as playbook.Loader does.
type Include func(task *playbook.Task, args, loopVars *value.Map) (*playbook.Inclusion, error)

// review compares the playbooks with the recorded ones. What lies before the first place where a host stopped may not
// have changed.
type review struct {
	*Journal
	include Include
	stop    []int
	// later has the lines that lie at the stop or after it. One file may be used on both sides of it.
	later map[line]bool
	// settled has the entries that ran before the stop, and finished those that ran anywhere. A delicate entry must not
	// be mistaken for a new one, or a host would do its work again.
	settled, finished, delicate map[*Entry]bool
	children                    map[int][]*unit

	fresh    []*unit
	problems diag.List
}

type line struct {
	file   string
	number int
}

const startAnew = "undo the change, or start anew without --resume"

func (h *history) position(at Place) []int {
	task, flush := h.entries[at.Task], h.entries[at.Flush]
	switch {
	case task == nil || task.gone() || flush != nil && flush.gone():
		return nil
	case flush != nil:
		return append(flush.position(), task.position()...)
	}
	return task.position()
}

// stopOf returns the position from which a host would go on.
func (h *history) stopOf(t *Track) []int {
	if t.Open != nil && h.position(t.Open.Place) != nil {
		return h.position(t.Open.Place)
	}
	for _, s := range slices.Backward(t.Steps) {
		if at := h.position(s.Place); at != nil {
			return append(at, 0)
		}
	}
	return nil
}

// firstStop returns the earliest stop of any host. If all finished their plays, it lies after all that was done.
func (h *history) firstStop() (first []int) {
	var last []int
	for _, t := range h.tracks {
		switch at := h.stopOf(t); {
		case at == nil:
		case !t.Done && (first == nil || slices.Compare(at, first) < 0):
			first = at
		case t.Done && slices.Compare(at, last) > 0:
			last = at
		}
	}
	if first == nil {
		return last
	}
	return first
}

// excuse marks the steps that lie past the stop, as the run is resumed.
func (h *history) excuse() {
	stop := h.firstStop()
	for _, t := range h.tracks {
		for _, s := range t.Steps {
			s.excused = s.excused || slices.Compare(h.position(s.Place), stop) >= 0
		}
	}
}

func (j *Journal) newReview(include Include) *review {
	r := &review{
		Journal: j, include: include, stop: j.firstStop(), later: map[line]bool{}, children: map[int][]*unit{},
		settled: map[*Entry]bool{}, finished: map[*Entry]bool{}, delicate: map[*Entry]bool{},
	}
	for _, u := range slices.SortedFunc(maps.Values(j.units), func(a, b *unit) int { return a.number - b.number }) {
		r.children[u.Parent] = append(r.children[u.Parent], u)
	}
	for _, e := range j.entries {
		if at := e.position(); !e.Handler && !e.gone() && len(r.stop) > 0 && at[0] == r.stop[0] && slices.Compare(at, r.stop) >= 0 && e.Kind != flushKind {
			r.later[line{e.File, e.Line}] = true
		}
	}
	j.noteLastSteps()
	for _, t := range j.tracks {
		r.note(t)
	}
	return r
}

func (r *review) note(t *Track) {
	for _, s := range t.Steps {
		at, e := r.position(s.Place), r.entries[s.Task]
		if at == nil {
			continue
		}
		before := slices.Compare(at, r.stop) < 0
		s.Settled = before && !s.excused && !r.overtaken(s.Play, s.Seq)
		r.finished[e], r.delicate[e] = true, r.delicate[e] || !t.Done || s.Once
		if r.finished[r.entries[s.Play]], r.delicate[r.entries[s.Play]] = true, true; before {
			r.settled[e], r.settled[r.entries[s.Play]] = true, true
		}
	}
	if t.Open == nil {
		return
	}
	e := r.entries[t.Open.Task]
	if e.Handler && slices.Equal(r.position(t.Open.Place), r.stop) {
		r.later[line{e.File, e.Line}] = true
	}
	for _, item := range t.Open.Items {
		if item.Unknown || !item.failed() {
			r.delicate[e], r.delicate[r.entries[t.Open.Play]] = true, true
		}
	}
}

// frozen reports whether an entry must be as it was.
func (r *review) frozen(e *Entry) bool {
	switch {
	case e.Kind == playKind:
		return r.settled[e]
	case e.Kind == flushKind || e.Kind == gatherKind || r.later[line{e.File, e.Line}]:
		return false
	case e.Handler:
		return r.settled[e]
	}
	return slices.Compare(e.position(), r.stop) < 0
}

// compare reviews a unit, and all that it led to.
func (r *review) compare(old *unit, entries []*Entry) {
	r.fresh = append(r.fresh, &unit{unitName: old.unitName, Args: old.Args, LoopVars: old.LoopVars, Entries: entries})
	for _, g := range align(old.Entries, entries) {
		r.compareGap(old, g, entries)
	}
	for _, e := range entries {
		was := r.entries[e.ID]
		switch {
		case was == nil:
			continue
		case was.Digest != e.Digest && r.frozen(was):
			r.refuse(e.pos, "%s has changed, or what it inherits has, and it lies before the place where the run stopped", describe(e))
			continue
		case was.Digest != e.Digest && r.finished[was]:
			r.warnings = append(r.warnings, diag.Warning{Pos: e.pos, Msg: describe(e) + " has changed; hosts that finished it do not run it again"})
		}
		for _, child := range r.children[e.ID] {
			r.descend(child, e)
		}
	}
}

func (r *review) descend(child *unit, parent *Entry) {
	if parent.play != nil {
		r.compare(child, r.outlineTasks(parent.play.Body, parent.play.Handlers))
		return
	}
	args, _ := r.Decode(child.Args, nil).(*value.Map)
	loopVars, _ := r.Decode(child.LoopVars, nil).(*value.Map)
	loaded, err := r.include(parent.site.task, args, loopVars)
	if err != nil {
		r.problems.Add(err)
		return
	}
	r.compare(child, r.outlineTasks(loaded.Body, loaded.Handlers))
}

func (r *review) compareGap(u *unit, g gap, all []*Entry) {
	for _, e := range g.old {
		moved := slices.ContainsFunc(all, func(n *Entry) bool { return n.ID == 0 && (n.Digest == e.Digest || n.Name != "" && n.Name == e.Name) })
		switch at := (diag.Pos{File: &diag.File{Path: filepath.Join(r.Base, e.File)}, Line: int32(e.Line)}); {
		case r.frozen(e):
			r.refuse(at, "%s stood here, before the place where the run stopped, and is gone or changed", describe(e))
			return
		case r.delicate[e] && (moved || len(g.fresh) > 0):
			r.problems.Add(diag.Errorf(at, "%s stood here and has partly run, and it cannot be told what has become of it", describe(e)).
				WithHint("keep its name and its place"))
			return
		}
	}
	i := slices.IndexFunc(g.fresh, func(e *Entry) bool { return !e.Handler && e.Kind != flushKind })
	if i < 0 {
		return
	}
	at, excused := append(u.position(), -1), false
	if before := cmp.Or(append(slices.Clone(g.old[max(0, len(g.old)-1):]), g.before)...); before != nil {
		at, excused = append(before.position(), math.MaxInt), r.later[line{before.File, before.Line}]
	}
	if slices.Compare(at, r.stop) < 0 && !excused {
		r.refuse(g.fresh[i].pos, "%s is new, and lies before the place where the run stopped", describe(g.fresh[i]))
	} else if u.parent != nil && r.passed(at) {
		r.warnings = append(r.warnings, diag.Warning{Pos: g.fresh[i].pos, Msg: describe(g.fresh[i]) + " is new; hosts that are past it do not run it"})
	}
}

// passed reports whether any host is beyond a position in its play.
func (r *review) passed(at []int) bool {
	for name, t := range r.tracks {
		if play := r.entries[name.Play]; play != nil && play.index == at[0] && (t.Done || slices.Compare(r.stopOf(t), at) > 0) {
			return true
		}
	}
	return false
}

func (r *review) refuse(pos diag.Pos, format string, args ...any) {
	r.problems.Add(diag.Errorf(pos, "cannot resume: "+format, args...).WithHint(startAnew))
}

func describe(e *Entry) string {
	if e.Kind == playKind && e.Name == "" {
		return "the play"
	} else if e.Kind == playKind {
		return fmt.Sprintf("the play %q", e.Name)
	}
	return fmt.Sprintf("the task %q", e.Title())
}

// checkRaces refuses a play whose course depended on how fast its hosts were.
func (r *review) checkRaces() {
	unsure := map[int]bool{}
	for name, t := range r.tracks {
		unsure[name.Play] = unsure[name.Play] || !t.Done || t.cleared
	}
	for name, t := range r.tracks {
		for _, s := range t.Steps {
			if e := r.entries[s.Task]; s.Racy && unsure[name.Play] {
				r.problems.Add(diag.Errorf(diag.Pos{File: &diag.File{Path: filepath.Join(r.Base, e.File)}, Line: int32(e.Line)},
					"cannot resume: this meta task acted on hosts that had not finished, under a strategy that does not keep them in step").
					WithHint("start anew without --resume"))
			}
		}
	}
}
