package jinja

import (
	"reflect"
	"testing"
)

func TestDependence(t *testing.T) {
	clock, chance := Dependence{Time: true}, Dependence{Chance: true}
	for expression, want := range map[string]Dependence{
		"now(utc=true)": clock, "'%F' | strftime": clock, "'%F' | strftime(utc=true)": clock, "template_run_date": clock,
		"now": {}, "'%F' | strftime(0)": {}, "'%F' | strftime(second=0)": {}, "day.strftime('%F')": {},
		"9 | random": chance, "9 | random(1, 2)": chance, "x | ansible.builtin.shuffle": chance, "x | map('random')": chance,
		"random": {}, "x.random": {}, "'random'": {}, "9 | random(seed=f(1, 2))": {}, "x | shuffle(1)": {},
		"x | password_hash": chance, "x | password_hash('sha512', rounds=[1, 2] | max)": chance,
		"x | password_hash('sha512', 'salt')": {}, "x | password_hash(salt=y)": {},
		"ansible_facts.a ~ ansible_facts['b'] ~ ansible_facts.get('c')": {Facts: []string{"a", "b", "c"}},
	} {
		// Behind an if, a filter need not exist.
		parsed, err := new(Env).Parse(Source{Text: "{% if x %}{{ " + expression + " }}{% endif %}"})
		if err != nil {
			t.Errorf("%s: %v", expression, err)
		} else if got := parsed.Dependence(); !reflect.DeepEqual(got, want) {
			t.Errorf("%s depends on %+v, and should on %+v", expression, got, want)
		}
	}
}
