package host_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

type task = map[string]any

// resumablePlay makes playbooks whose every message depends on all that its host has done before.
type resumablePlay struct {
	dice     *rand.Rand
	hosts    []string
	files    project
	count    int
	lockstep bool
	// faulty says that the run is stopped by faults and not by cuts. faults names each that can be switched on.
	faulty bool
	faults []string
}

// within says what lies around a task.
type within struct {
	depth                   int
	rescued, always, inRole bool
}

const stateSoFar = "{{ [state, shared.msg | default(''), loaded | default(''), group_names, ansible_facts.kept | default(''), " +
	"hostvars[inventory_hostname ~ '-twin'].ansible_facts.lent | default(''), ansible_failed_task.name | default(''), " +
	"last.results | default([last]) | map(attribute='msg', default='') | list] | string | hash('md5') }}"

func newResumablePlay(seed uint64, strategy string, faulty bool) *resumablePlay {
	p := &resumablePlay{dice: rand.New(rand.NewPCG(seed, 2)), files: project{}, lockstep: strategy == "linear", faulty: faulty}
	for i := range 1 + p.dice.IntN(4) {
		p.hosts = append(p.hosts, fmt.Sprintf("h%d", i))
	}
	p.files["hosts"] = fmt.Sprintf("[real]\nh[0:%d]\n[twins]\nh[0:%[1]d]-twin\n[all:vars]\nansible_connection=local\n", len(p.hosts)-1)
	p.files["group_vars/all.yml"] = "{state: '', last: {}}"
	play := func(hosts string, tasks ...task) task {
		return task{"hosts": hosts, "gather_facts": false, "strategy": strategy, "tasks": tasks, "vars": task{"rolling_window": 2}}
	}
	var plays []task
	for range 2 {
		next := play("real", slices.Concat(p.list(within{depth: 2}), p.forAll(), p.list(within{depth: 2}))...)
		next["handlers"] = []task{p.handler(0), p.handler(1), p.handler(2)}
		next["serial"], next["any_errors_fatal"] = p.dice.IntN(3), p.lockstep && !faulty && p.dice.IntN(3) == 0
		plays = append(plays, next)
	}
	p.files["site.yml"] = asJSON(plays)
	p.files["second.yml"] = asJSON([]task{play("chosen:added", p.say("chosen")), play("real", p.say("end"))})
	return p
}

func (p *resumablePlay) name(kind string) string {
	p.count++
	return fmt.Sprintf("%s%d", kind, p.count)
}

func (p *resumablePlay) onSome(share float64) string {
	return "inventory_hostname in " + asJSON(slices.DeleteFunc(slices.Clone(p.hosts), func(string) bool { return p.dice.Float64() >= share }))
}

func (p *resumablePlay) say(name string) task {
	return task{"name": name, "debug": task{"msg": stateSoFar}, "register": "last", "changed_when": true}
}

func (p *resumablePlay) handler(number int) task {
	t := p.say(fmt.Sprintf("handler%d", number))
	if number < 2 && p.dice.IntN(2) == 0 {
		t["notify"] = "handler2"
	}
	return t
}

// forAll returns tasks that one host runs for all.
func (p *resumablePlay) forAll() []task {
	if !p.lockstep {
		return nil
	}
	return []task{
		{"name": p.name("once"), "debug": task{"msg": p.name("shared")}, "run_once": true, "register": "shared"},
		{"name": p.name("once"), "add_host": task{"name": p.name("added"), "groups": "added", "state": "{{ shared.msg }}"}},
	}
}

func (p *resumablePlay) work(at within) task {
	t := p.say(p.name("work"))
	if p.dice.IntN(8) == 0 {
		delete(t, "debug")
		delete(t, "register")
		t["command"] = "true"
	}
	if p.dice.IntN(2) == 0 {
		t["notify"] = fmt.Sprintf("handler%d", p.dice.IntN(3))
	}
	items := []string{""}
	if p.dice.IntN(3) == 0 {
		items = []string{"a", "b", "c"}
		t["loop"] = items
	}
	switch {
	case at.rescued && p.dice.IntN(3) == 0:
		t["failed_when"] = p.onSome(0.5)
	case p.dice.IntN(8) == 0:
		t["failed_when"], t["ignore_errors"] = p.onSome(0.5), true
	case p.faulty && !at.rescued:
		t["name"] = p.name("faulty")
		t["failed_when"] = fmt.Sprintf("(playbook_dir ~ '/%s-' ~ inventory_hostname ~ item | default('')) is exists", t["name"])
		for _, host := range p.hosts {
			p.faults = append(p.faults, fmt.Sprintf("%s-%s%s", t["name"], host, items[p.dice.IntN(len(items))]))
		}
	}
	return t
}

func (p *resumablePlay) variables() task {
	name := p.name("vars")
	switch p.dice.IntN(5) {
	case 0:
		p.files[name+".yml"] = fmt.Sprintf(`loaded: "%s {{ inventory_hostname }}"`, name)
		return task{"include_vars": name + ".yml"}
	case 1:
		return task{"group_by": task{"key": "chosen"}}
	case 2:
		return task{"set_fact": task{"kept": stateSoFar, "cacheable": true}}
	case 3:
		return task{"set_fact": task{"lent": stateSoFar, "cacheable": true}, "delegate_to": "{{ inventory_hostname }}-twin", "delegate_facts": true}
	}
	return task{"set_fact": task{"state": stateSoFar}}
}

func (p *resumablePlay) list(at within) []task {
	tasks := make([]task, 1+p.dice.IntN(4))
	inner := at
	inner.depth--
	for i := range tasks {
		switch choice := p.dice.IntN(14); {
		case choice == 0 && !at.always:
			tasks[i] = task{"meta": "flush_handlers"}
		case choice == 1 && at.inRole && !at.always:
			tasks[i] = task{"meta": "end_role"}
		case choice < 5:
			tasks[i] = p.variables()
		case choice < 10 || at.depth == 0:
			tasks[i] = p.work(at)
		case choice < 12:
			tasks[i] = p.block(inner)
		default:
			tasks[i] = p.include(inner)
		}
		if tasks[i]["block"] == nil {
			tasks[i]["when"] = p.onSome(0.85)
		}
	}
	return tasks
}

func (p *resumablePlay) block(at within) task {
	t, main, always := task{}, at, at
	if p.dice.IntN(3) > 0 {
		t["rescue"], main.rescued = p.list(at), true
	}
	if always.always = true; p.dice.IntN(2) == 0 {
		t["always"] = p.list(always)
	}
	t["block"] = p.list(main)
	return t
}

func (p *resumablePlay) include(at within) task {
	name, times := p.name("part"), map[string]int{}
	for _, host := range p.hosts {
		times[host] = p.dice.IntN(3)
	}
	t := task{"loop": "{{ [1] * " + asJSON(times) + "[inventory_hostname] }}", "loop_control": task{"loop_var": name}}
	if at.inRole = p.dice.IntN(2) == 0; !at.inRole {
		t["include_tasks"], p.files[name+".yml"] = "{{ playbook_dir }}/"+name+".yml", asJSON(p.list(at))
		return t
	}
	notifying := p.say(name)
	notifying["notify"] = name
	t["include_role"], p.files["roles/"+name+"/tasks/main.yml"] = task{"name": name}, asJSON(append([]task{notifying}, p.list(at)...))
	p.files["roles/"+name+"/handlers/main.yml"] = asJSON([]task{{"name": name, "debug": task{"msg": "role handler"}}})
	return t
}
