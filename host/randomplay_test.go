package host_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
)

// node is a piece of a random play. Sets of hosts are lists of their names.
type node struct {
	kind, name string
	// on lists the hosts whose condition holds, and fails those on which a task fails.
	on, fails []string
	notify    string
	// delays holds the seconds that a task takes, by host. times is how often an include loops, by host.
	delays map[string]float64
	times  map[string]int

	body, rescue, always []node
}

// randomPlay makes plays, and the files that they need.
type randomPlay struct {
	dice     *rand.Rand
	hosts    []string
	tasks    []node
	handlers []node
	files    project
	count    int
}

func newRandomPlay(seed uint64) *randomPlay {
	p := &randomPlay{dice: rand.New(rand.NewPCG(seed, 1)), files: project{}}
	for i := range []int{1, 2, 13, 50, 1 + p.dice.IntN(50)}[seed%5] {
		p.hosts = append(p.hosts, fmt.Sprintf("h%d", i))
	}
	p.handlers = make([]node, 4)
	for i := range p.handlers {
		p.handlers[i] = p.task()
		p.handlers[i].name = fmt.Sprintf("handler %d", i)
	}
	p.tasks = append(p.list(3), p.list(3)...)
	return p
}

func (p *randomPlay) some(share float64) []string {
	return slices.DeleteFunc(slices.Clone(p.hosts), func(string) bool { return p.dice.Float64() >= share })
}

func (p *randomPlay) task() node {
	p.count++
	n := node{kind: "task", name: fmt.Sprintf("task %d", p.count), on: p.some(0.85), fails: []string{}}
	if p.dice.IntN(5) == 0 {
		n.fails = p.some(0.25)
	}
	if p.dice.IntN(2) == 0 {
		n.notify = fmt.Sprintf("handler %d", p.dice.IntN(len(p.handlers)))
	}
	if p.dice.IntN(4) == 0 {
		n.delays = map[string]float64{}
		for _, name := range p.hosts {
			n.delays[name] = float64(p.dice.IntN(4)) / 1000
		}
	}
	return n
}

func (p *randomPlay) list(depth int) []node {
	nodes := make([]node, 1+p.dice.IntN(3))
	for i := range nodes {
		p.count++
		n := node{name: fmt.Sprintf("part%d", p.count), on: p.some(0.8)}
		switch choice := p.dice.IntN(10); {
		case choice < 2:
			n.kind = "flush"
		case depth == 0 || choice < 5:
			n = p.task()
		case choice < 7:
			n.kind, n.body = "block", p.list(depth-1)
			if p.dice.IntN(3) > 0 {
				n.rescue = p.list(depth - 1)
			}
			if p.dice.IntN(2) > 0 {
				n.always = p.list(depth - 1)
			}
		default:
			n.kind, n.body, n.times = []string{"include_tasks", "include_role"}[choice%2], p.list(depth-1), map[string]int{}
			for _, name := range p.hosts {
				n.times[name] = p.dice.IntN(3)
			}
		}
		nodes[i] = n
	}
	return nodes
}

func asJSON(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

// project writes the play as files.
func (p *randomPlay) project(strategy string) project {
	p.files["hosts"] = localHosts(len(p.hosts))
	variables := map[string]any{"random_seed": p.dice.IntN(1000), "rolling_window": 3, "zone": "z{{ inventory_hostname[1:] | int % 3 }}"}
	if strategy == "rolling by zone" {
		strategy, variables["rolling_by"], variables["rolling_soak"] = "rolling", "zone", 0.003
	}
	p.files["site.yml"] = asJSON([]any{map[string]any{
		"hosts": "all", "gather_facts": false, "strategy": strategy, "tasks": p.write(p.tasks), "handlers": p.write(p.handlers),
		"vars": variables,
	}})
	return p.files
}

func (p *randomPlay) write(nodes []node) []map[string]any {
	written := []map[string]any{}
	for _, n := range nodes {
		task := map[string]any{"name": n.name, "when": "inventory_hostname in " + asJSON(n.on)}
		switch n.kind {
		case "task":
			task["debug"], task["changed_when"], task["failed_when"] = nil, true, "inventory_hostname in "+asJSON(n.fails)
			if n.notify != "" {
				task["notify"] = n.notify
			}
			if n.delays != nil {
				task["loop"], task["loop_control"] = []int{1, 2}, map[string]any{"pause": "{{ " + asJSON(n.delays) + "[inventory_hostname] }}"}
			}
		case "flush":
			task["meta"] = "flush_handlers"
		case "block":
			task = map[string]any{"block": p.write(n.body), "rescue": p.write(n.rescue), "always": p.write(n.always)}
		case "include_tasks":
			task[n.kind], p.files[n.name+".yml"] = n.name+".yml", asJSON(p.write(n.body))
		case "include_role":
			task[n.kind], p.files["roles/"+n.name+"/tasks/main.yml"] = map[string]any{"name": n.name}, asJSON(p.write(n.body))
		}
		if n.times != nil {
			task["loop"], task["loop_control"] = "{{ range("+asJSON(n.times)+"[inventory_hostname]) | list }}", map[string]any{"loop_var": n.name}
		}
		written = append(written, task)
	}
	return written
}

// model runs a random play for one host alone, in the plainest way.
type model struct {
	host     string
	handlers []node
	notified map[string]bool
	trace    []string
}

func (p *randomPlay) expect(host string) (trace []string, ok bool) {
	m := &model{host: host, handlers: p.handlers, notified: map[string]bool{}}
	ok = m.run(p.tasks) && m.flush() && m.flush()
	return m.trace, ok
}

func (m *model) run(nodes []node) (ok bool) {
	for _, n := range nodes {
		if (n.kind == "block" || slices.Contains(n.on, m.host)) && !m.step(n) {
			return false
		}
	}
	return true
}

func (m *model) step(n node) (ok bool) {
	switch n.kind {
	case "task":
		if slices.Contains(n.fails, m.host) {
			m.trace = append(m.trace, n.name+"!")
			return false
		}
		m.trace, m.notified[n.notify] = append(m.trace, n.name), true
		return true
	case "flush":
		return m.flush()
	case "block":
		ok = m.run(n.body) || n.rescue != nil && m.run(n.rescue)
		return m.run(n.always) && ok
	}
	for range n.times[m.host] {
		if !m.run(n.body) {
			return false
		}
	}
	return true
}

func (m *model) flush() (ok bool) {
	for _, handler := range m.handlers {
		if m.notified[handler.name] {
			m.notified[handler.name] = false
			if !m.run([]node{handler}) {
				return false
			}
		}
	}
	return true
}
