package strategy

import "slices"

// queue files waiting hosts by step. It does so only when asked, and asks the engine only about steps that are new.
type queue struct {
	unfiled []*Host
	// groups is sorted, the earliest step last. A group may still list hosts that have left its step.
	groups []*group
	byStep map[Step]*group
}

type group struct {
	step Step
	// hosts holds indexes into Batch.Hosts.
	hosts []int
}

func (q *queue) add(host *Host) {
	if !host.unfiled {
		host.unfiled = true
		q.unfiled = append(q.unfiled, host)
	}
}

func (q *queue) file() {
	var g *group
	for _, host := range q.unfiled {
		host.unfiled = false
		if host.state != Waiting {
			continue
		}
		if g == nil || g.step != host.Step {
			g = q.groupAt(host.Step)
		}
		g.hosts = append(g.hosts, host.Index)
	}
	q.unfiled = q.unfiled[:0]
}

func (q *queue) groupAt(step Step) *group {
	g := q.byStep[step]
	if g == nil {
		g = &group{step: step}
		q.byStep[step] = g
		place, _ := slices.BinarySearchFunc(q.groups, step, func(g *group, step Step) int { return step.Compare(g.step) })
		q.groups = slices.Insert(q.groups, place, g)
	}
	return g
}

func (q *queue) earliest(all []*Host) []*Host {
	q.dropLeft(all)
	q.file()
	if len(q.groups) == 0 {
		return nil
	}
	g := q.groups[len(q.groups)-1]
	slices.Sort(g.hosts)
	g.hosts = slices.Compact(g.hosts)
	hosts := make([]*Host, len(g.hosts))
	for i, index := range g.hosts {
		hosts[i] = all[index]
	}
	return hosts
}

// dropLeft forgets the hosts that have left the earliest step, and each earliest step that nobody waits at.
func (q *queue) dropLeft(all []*Host) {
	for last := len(q.groups) - 1; last >= 0; last-- {
		g := q.groups[last]
		g.hosts = slices.DeleteFunc(g.hosts, func(i int) bool { return all[i].state != Waiting || all[i].Step != g.step })
		if len(g.hosts) > 0 {
			return
		}
		delete(q.byStep, g.step)
		q.groups = q.groups[:last]
	}
}
