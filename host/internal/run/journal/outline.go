package journal

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
)

// unit is the outline of something that is loaded as a whole: the run's list of plays, a play, or an inclusion.
type unit struct {
	unitName
	// Args and LoopVars load an inclusion again.
	Args     Value    `json:"args,omitempty"`
	LoopVars Value    `json:"loop_vars,omitempty"`
	Entries  []*Entry `json:"entries"`

	parent *Entry
	// number orders the units of one parent.
	number int
}

type unitName struct {
	// Parent is the id of the play or of the include, and Key tells an include's units apart.
	Parent int    `json:"parent,omitempty"`
	Key    string `json:"key,omitempty"`
}

// Entry is a play or a task. It keeps its id when it is edited.
type Entry struct {
	ID     int    `json:"id"`
	Kind   string `json:"kind,omitempty"`
	Digest string `json:"digest"`
	// Name and Action are as written. File is relative to the first playbook's folder.
	Name    string `json:"name,omitempty"`
	Action  string `json:"action,omitempty"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Handler bool   `json:"handler,omitempty"`

	unit *unit
	// index is the place in the unit, or -1 once the entry is removed. since numbers the record that last changed it.
	index, since int
	// pos, site and play say where the entry stands now.
	pos  diag.Pos
	site site
	play *playbook.Play
}

// site names a task in a loaded tree. One flush may stand in several places, and a handler stands in no block.
type site struct {
	block *playbook.Block
	index int
	task  *playbook.Task
}

const (
	playKind   = "play"
	gatherKind = "gather"
	flushKind  = "flush"
)

var kinds = map[playbook.Kind]string{
	playbook.Meta: "meta", playbook.IncludeTasks: "include_tasks", playbook.IncludeRole: "include_role",
	playbook.Gather: gatherKind, playbook.Flush: flushKind,
}

func (e *Entry) gone() bool { return e.index < 0 || e.unit.parent != nil && e.unit.parent.gone() }

// Title returns how the entry is shown.
func (e *Entry) Title() string { return cmp.Or(e.Name, e.Action) }

// position orders entries as a host would come to them.
func (e *Entry) position() []int { return append(e.unit.position(), e.index) }

func (u *unit) position() []int {
	if u.parent == nil {
		return nil
	}
	return append(u.parent.position(), u.number)
}

// addUnit takes in an outline, which may replace an earlier one.
func (h *history) addUnit(fresh *unit) error {
	u := h.units[fresh.unitName]
	if u == nil {
		u = &unit{unitName: fresh.unitName, Args: fresh.Args, LoopVars: fresh.LoopVars, parent: h.entries[fresh.Parent], number: len(h.units) + 1}
		if h.units[u.unitName] = u; u.Parent != 0 && u.parent == nil {
			return errSenseless
		}
	}
	for _, e := range u.Entries {
		e.index = -1
	}
	u.Entries = nil
	for i, given := range fresh.Entries {
		if given == nil || given.ID < 1 {
			return errSenseless
		}
		e := cmp.Or(h.entries[given.ID], &Entry{unit: u})
		if given.since = e.since; e.unit != u {
			return errSenseless
		} else if e.Digest != given.Digest {
			given.since = h.count
		}
		*e = *given
		e.unit, e.index, h.entries[e.ID], u.Entries = u, i, e, append(u.Entries, e)
	}
	return nil
}

func (j *Journal) newEntry(kind string, pos diag.Pos, name, content any) *Entry {
	e := &Entry{Kind: kind, Digest: j.Digest(content), pos: pos, Line: int(pos.Line)}
	if e.Name, _ = value.Source(name); pos.Known() {
		e.File, _ = filepath.Rel(j.Base, pos.File.Path)
	}
	return e
}

// notOfThePlay lists the keywords of a play that are compared through its tasks, or through the variables that they use.
var notOfThePlay = []string{"name", "pre_tasks", "roles", "tasks", "post_tasks", "handlers", "vars", "vars_files", "vars_prompt"}

func (j *Journal) outlinePlays(plays []*playbook.Play) []*Entry {
	entries := make([]*Entry, len(plays))
	for i, play := range plays {
		own := play.Own.Clone()
		for _, keyword := range notOfThePlay {
			own.Delete(keyword)
		}
		entries[i] = j.newEntry(playKind, play.Pos, play.Own.Value("name"), own)
		entries[i].play, entries[i].Action = play, playKind
	}
	return entries
}

func (j *Journal) outlineTasks(body *playbook.Block, handlers []*playbook.Task) []*Entry {
	entries := j.appendBlock(nil, body, "")
	for _, handler := range handlers {
		entries = append(entries, j.taskEntry(site{task: handler}, ""))
	}
	return entries
}

// appendBlock adds a block's tasks. sections names the rescue and always sections that it stands in.
func (j *Journal) appendBlock(entries []*Entry, block *playbook.Block, sections string) []*Entry {
	for i := range block.Len() {
		in := sections
		if i >= len(block.Main)+len(block.Rescue) {
			in += "/always"
		} else if i >= len(block.Main) {
			in += "/rescue"
		}
		switch node := block.At(i).(type) {
		case *playbook.Block:
			entries = j.appendBlock(entries, node, in)
		case *playbook.Task:
			entries = append(entries, j.taskEntry(site{block, i, node}, in))
		}
	}
	return entries
}

// taskEntry digests only what the user wrote, so that no later release changes a digest.
func (j *Journal) taskEntry(at site, sections string) *Entry {
	task := at.task
	content := value.NewMap(4)
	switch {
	case task.Own != nil:
		content.Update(value.MapOf("task", task.Own, "sections", sections, "inherited", inherited(task)))
	case task.Kind == playbook.Gather || task.Kind == playbook.Flush:
		content.Set("implicit", kinds[task.Kind])
	default:
		content.Set("implicit", "validation")
	}
	if task.Role != nil {
		content.Set("role", task.Role.FullName())
	}
	e := j.newEntry(kinds[task.Kind], task.Pos, task.Name, content)
	if task.Kind == playbook.Meta {
		e.Kind += " " + task.MetaAction()
	}
	e.Action, e.Handler, e.site = task.Action, task.Handler, at
	return e
}

func inherited(task *playbook.Task) *value.Map {
	all := value.NewMap(0)
	for keyword, setting := range task.Settings() {
		var levels []any
		for ; setting != nil; setting = setting.Outer {
			levels = append(levels, setting.Raw)
		}
		all.Set(keyword.String(), value.NewList(levels...))
	}
	if task.Module != nil {
		if layers := task.Defaults.For(task.Module.Name()); layers != nil {
			all.Set("module_defaults", value.NewList(layers...))
		}
	}
	return all
}

// adopt records a unit as it is now, if that is news. Entries that have no id yet get one.
func (j *Journal) adopt(fresh *unit) {
	for _, e := range fresh.Entries {
		if e.ID == 0 {
			j.lastID++
			e.ID = j.lastID
		}
	}
	old := j.units[fresh.unitName]
	same := func(a, b *Entry) bool {
		return a.ID == b.ID && a.Digest == b.Digest && a.File == b.File && a.Line == b.Line
	}
	if old == nil || !slices.EqualFunc(old.Entries, fresh.Entries, same) {
		j.hold(record{Outline: fresh})
	}
	j.count++
	_ = j.addUnit(fresh) // its ids are ours
	for _, e := range j.units[fresh.unitName].Entries {
		if e.site.task != nil {
			j.sites[e.site] = e
		}
	}
}

func (j *Journal) load(fresh *unit) {
	if old := j.units[fresh.unitName]; old != nil {
		align(old.Entries, fresh.Entries)
	}
	j.adopt(fresh)
}

// Included records what an include brought in.
func (j *Journal) Included(include *Entry, args, loopVars *value.Map, loaded *playbook.Inclusion) {
	j.load(&unit{
		unitName: unitName{include.ID, j.Digest(value.Tuple{args, loopVars})}, Args: j.EncodeLocalFor("", args), LoopVars: j.EncodeLocalFor("", loopVars),
		Entries: j.outlineTasks(loaded.Body, loaded.Handlers),
	})
}

// Task returns the entry of the task at an index of a block. A handler has no block.
func (j *Journal) Task(block *playbook.Block, index int, task *playbook.Task) *Entry {
	if block == nil {
		index = 0
	}
	return j.sites[site{block, index, task}]
}

// Entry returns an entry by its id.
func (j *Journal) Entry(id int) *Entry { return j.entries[id] }
