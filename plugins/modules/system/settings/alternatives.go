// Package settings holds the modules for a machine's choices of program, time zone and locale.
package settings

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("community.general.alternatives", alternatives) }

type alternativesArgs struct {
	Name        string       `json:"name"`
	Path        string       `json:"path"`
	Family      string       `json:"family"`
	Link        string       `json:"link"`
	Priority    *int         `json:"priority"`
	State       string       `json:"state"`
	Subcommands []subcommand `json:"subcommands"`
}

const (
	updateAlternatives = "update-alternatives"
	defaultPriority    = 50

	present  = "present"
	absent   = "absent"
	selected = "selected"
)

// An alternativesPlan is the runs of update-alternatives that a task needs, and how they are reported.
type alternativesPlan struct {
	runs     [][]string
	messages []string
	after    module.Object
}

func (p *alternativesPlan) add(message string, args ...string) {
	p.runs, p.messages = append(p.runs, append([]string{updateAlternatives}, args...)), append(p.messages, message)
}

func alternatives(c *module.Call, a alternativesArgs) (*module.Result, error) {
	if strings.HasPrefix(a.Name, "-") {
		return nil, fmt.Errorf("%q is not the name of an alternative", a.Name)
	}
	b := c.Batch()
	display := b.Add(program.Op(updateAlternatives, "--display", a.Name))
	target := b.Add(abi.Op{Stat: &abi.Stat{Path: cmp.Or(a.Path, "/"), Follow: true}})
	if err := b.Send(); err != nil {
		return nil, err
	}
	group := parseLinkGroup(string(display.Exit.Stdout))
	plan, err := a.plan(group, target.File.Type != abi.Absent)
	if err != nil {
		return nil, err
	}
	r := module.NewResult().Msg(strings.Join(plan.messages, " "))
	for _, argv := range plan.runs {
		if !c.Check {
			if _, err := program.Run(c, argv...); err != nil {
				return r, err
			}
		}
		r.Changed = true
	}
	r.Diffs = []module.Diff{{Before: module.NewObject(), After: module.NewObject()}}
	if c.Diff {
		r.Diffs[0] = module.Diff{Before: group.describe(a.Path), After: &plan.after}
	}
	return r, nil
}

func (a *alternativesArgs) plan(g *linkGroup, pathExists bool) (*alternativesPlan, error) {
	p, old := new(alternativesPlan), g.members[a.Path]
	if a.State == absent {
		if a.Path == "" {
			return nil, errors.New("removing an alternative needs its path")
		} else if old != nil {
			p.add(fmt.Sprintf("Remove alternative '%s' from '%s'.", a.Path, a.Name), "--remove", a.Name, a.Path)
			p.after.Set("state", absent)
		}
		return p, nil
	}
	if a.Path != "" && (old == nil || a.differs(old)) {
		if !pathExists {
			return nil, fmt.Errorf("the alternative's path %s does not exist", a.Path)
		}
		if err := a.install(p, g); err != nil {
			return nil, err
		}
	}
	switch choice := cmp.Or(a.Path, a.Family); {
	case a.State == selected && !a.isCurrent(g):
		p.add(fmt.Sprintf("Set alternative '%s' for '%s'.", choice, a.Name), "--set", a.Name, choice)
		p.after.Set("state", selected)
	case a.State == "auto" && g.manual:
		p.add(fmt.Sprintf("Set alternative to auto for '%s'.", a.Name), "--auto", a.Name)
		p.after.Set("state", present)
	}
	return p, nil
}

func (a *alternativesArgs) differs(old *member) bool {
	if a.Priority != nil && *a.Priority != old.priority {
		return true
	}
	return len(a.Subcommands) > 0 && (len(a.Subcommands) != len(old.subcommands) ||
		slices.ContainsFunc(old.subcommands, func(has subcommand) bool {
			return !slices.ContainsFunc(a.Subcommands, func(want subcommand) bool {
				return want.Name == has.Name && want.Path == has.Path && want.Link == cmp.Or(has.Link, want.Link)
			})
		}))
}

// isCurrent reports whether the link leads to the task's alternative, and will after a change of its priority.
func (a *alternativesArgs) isCurrent(g *linkGroup) bool {
	current := g.members[g.current]
	if a.Path == "" {
		return current != nil && current.family == a.Family
	}
	for path, other := range g.members {
		if !g.manual && a.Priority != nil && path != a.Path && other.priority > *a.Priority {
			return false
		}
	}
	return g.current == a.Path
}

func (a *alternativesArgs) install(p *alternativesPlan, g *linkGroup) error {
	link, priority := cmp.Or(a.Link, g.link), defaultPriority
	if link == "" {
		return fmt.Errorf("%s must be installed, and that needs the parameter link", a.Path)
	}
	if a.Priority != nil {
		priority = *a.Priority
	} else if old := g.members[a.Path]; old != nil {
		priority = old.priority
	}
	args := []string{"--install", link, a.Name, a.Path, strconv.Itoa(priority)}
	p.after.Set("state", present).Set("path", a.Path).Set("family", nil).Set("priority", priority).Set("link", link)
	if a.Family != "" {
		args = append(args, "--family", a.Family)
		p.after.Set("family", a.Family)
	}
	for _, sub := range a.Subcommands {
		args = append(args, "--slave", sub.Link, sub.Name, sub.Path)
		p.after.Set("subcommands", a.Subcommands)
	}
	p.add(fmt.Sprintf("Install alternative '%s' for '%s'.", a.Path, a.Name), args...)
	return nil
}
