package journal

import (
	"maps"
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
)

// noteLastSteps finds each play's latest step.
func (j *Journal) noteLastSteps() {
	j.lastSteps = map[int]int{}
	for name, t := range j.tracks {
		for _, s := range t.Steps {
			j.lastSteps[name.Play] = max(j.lastSteps[name.Play], s.Seq)
		}
	}
}

// overtaken reports whether a host went on with an earlier play after a record of this one was written. What that host
// did may have changed the inventory, so the record is no measure for it.
func (j *Journal) overtaken(play, seq int) bool {
	for other, last := range j.lastSteps {
		if last > seq && j.entries[other].index < j.entries[play].index {
			return true
		}
	}
	return false
}

// BeginPlay records the start of a play, and returns its id and its batches. Hosts keep the batches that they had; cut
// makes those of the others. answers holds the digests of the answers to prompts.
func (j *Journal) BeginPlay(play *playbook.Play, hosts []string, answers map[string]string, cut func([]string) [][]string) (int, [][]string, error) {
	plays := j.units[unitName{}].Entries
	entry := plays[slices.Index(j.Plays, play)]
	j.load(&unit{unitName: unitName{Parent: entry.ID}, Entries: j.outlineTasks(play.Body, play.Handlers)})

	fresh, old := &playRecord{Play: entry.ID, Answers: answers, Batches: cut(hosts)}, j.plays[entry.ID]
	begun := old != nil && slices.ContainsFunc(slices.Concat(old.Batches...), func(host string) bool {
		return j.tracks[Place{Host: host, Play: entry.ID}] != nil
	})
	if old != nil && entry.index <= j.stopPlay && !j.overtaken(entry.ID, old.seq) && (entry.index < j.stopPlay || j.lastSteps[entry.ID] > 0) {
		if err := old.compare(play, hosts, answers); err != nil {
			return 0, nil, err
		}
	}
	if begun {
		fresh.Batches = old.keep(hosts, cut, play.Setting("serial") != nil)
	}
	if old == nil || !slices.EqualFunc(old.Batches, fresh.Batches, slices.Equal) || !maps.Equal(old.Answers, answers) {
		j.hold(record{Play: fresh})
	}
	return entry.ID, fresh.Batches, nil
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

func except(names []string, set map[string]bool, in bool) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return set[name] == in })
}

func (p *playRecord) compare(play *playbook.Play, hosts []string, answers map[string]string) error {
	were, pos := slices.Concat(p.Batches...), play.Own.ValuePos("hosts")
	if added := except(hosts, setOf(were), true); len(added) > 0 {
		return diag.Errorf(pos, "cannot resume: this play has the host %s now, and did not in the recorded run", added[0]).WithHint(startAnew)
	} else if removed := except(were, setOf(hosts), true); len(removed) > 0 {
		return diag.Errorf(pos, "cannot resume: this play had the host %s in the recorded run, and does not now", removed[0]).WithHint(startAnew)
	}
	for _, name := range slices.Sorted(maps.Keys(p.Answers)) {
		if answers[name] != p.Answers[name] {
			return diag.Errorf(play.Own.KeyPos("vars_prompt").Or(play.Pos), "cannot resume: the answer for %s is not that of the recorded run", name).
				WithHint("give the same answer, or start anew without --resume")
		}
	}
	return nil
}

// keep returns the recorded batches for the hosts that the play has now. Newcomers come last.
func (p *playRecord) keep(hosts []string, cut func([]string) [][]string, serial bool) (batches [][]string) {
	now := setOf(hosts)
	for _, batch := range p.Batches {
		if batch = except(batch, now, false); len(batch) > 0 {
			batches = append(batches, batch)
		}
	}
	newcomers := except(hosts, setOf(slices.Concat(batches...)), true)
	if !serial && len(batches) == 1 {
		return [][]string{append(batches[0], newcomers...)}
	}
	return append(batches, cut(newcomers)...)
}

// Track returns what a host has done in a play.
func (j *Journal) Track(host string, play int) *Track {
	if t := j.tracks[Place{Host: host, Play: play}]; t != nil {
		return t
	}
	return &Track{history: j.history}
}
