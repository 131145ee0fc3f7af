package check

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/playwarden/playwarden/host/internal/action/pyplugin"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/format/config"
)

// Status says which part of a report a finding is in.
type Status uint8

// The parts of a report.
const (
	Native Status = iota
	PythonOnTarget
	PythonOnController
	Unsupported
	Guessed
	NotFollowed
)

// Finding is one thing that playbooks use, or one thing that could not be followed, with all its places.
type Finding struct {
	Status Status `json:"-"`
	// Kind is such as module or filter, and Name says which. Both are empty for what was guessed or not followed.
	Kind string `json:"kind,omitempty"`
	Name string `json:"name,omitempty"`
	// File is that of a module or a plugin which is not built in.
	File   string  `json:"file,omitempty"`
	Reason string  `json:"reason,omitempty"`
	Advice string  `json:"advice,omitempty"`
	Places []Place `json:"places"`
	// Followed lists the files that a guess led to.
	Followed []string `json:"followed,omitempty"`

	// StopsRun is set if the run does not start because of these places. Others fail only if they are reached.
	StopsRun bool `json:"stops_run,omitempty"`

	// lacking is set for a Python module that has no ansible-core to run with.
	lacking bool
	// refusal is set if --no-python stands in its way, or the lack of --allow-python-plugins.
	refusal *diag.Error
}

// identity is what two findings share if they are the same.
type identity struct {
	status                   Status
	kind, name, file, reason string
	stopsRun                 bool
}

// Place is where something is written. Line and Column are 0 if they are not known.
type Place struct {
	File   string `json:"file"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
}

func (p Place) String() string {
	return diag.Pos{File: &diag.File{Path: p.File}, Line: int32(p.Line), Col: int32(p.Column)}.String()
}

// Report is the outcome of a survey. Each part is sorted by kind and name, with what stops the run last.
type Report struct {
	// WillStart says whether the run starts, and NeedsPythonPlugins that it does so only with --allow-python-plugins.
	WillStart          bool `json:"will_start"`
	NeedsPythonPlugins bool `json:"needs_python_plugins"`

	Native             []*Finding `json:"native"`
	PythonOnTarget     []*Finding `json:"python_on_target"`
	PythonOnController []*Finding `json:"python_on_controller"`
	Unsupported        []*Finding `json:"unsupported"`
	Guessed            []*Finding `json:"guessed"`
	NotFollowed        []*Finding `json:"not_followed"`

	Plugins []Plugin `json:"plugins"`
}

func (s *Survey) add(f Finding, pos diag.Pos) {
	if (f.Status == PythonOnTarget || f.Status == PythonOnController) && config.NoPython.Get(s.Config) {
		if !f.lacking {
			f.refusal = diag.Errorf(pos, "the %s %s is Python (%s), and --no-python refuses it", f.Kind, f.Name, f.File).
				WithHint("do without it, or allow Python")
		}
		f.Status, f.Reason, f.Advice = Unsupported, "it is Python, and --no-python refuses it", f.refusal.Hint
	}
	stops := s.stopsRun(&f, pos)
	f.StopsRun = f.StopsRun || stops || f.refusal != nil && config.NoPython.Get(s.Config)
	if f.StopsRun && f.Status == NotFollowed {
		f.Status, f.Kind = Unsupported, "problem"
	}
	id := identity{f.Status, f.Kind, f.Name, f.File, f.Reason, f.StopsRun}
	if s.findings[id] == nil {
		f.File, f.Places = s.shown(f.File), []Place{}
		s.findings[id] = &f
	}
	known := s.findings[id]
	known.Followed = slices.Compact(slices.Sorted(slices.Values(slices.Concat(known.Followed, f.Followed))))
	if pos.Known() {
		known.Places = append(known.Places, Place{s.shown(pos.File.Path), int(pos.Line), int(pos.Col)})
	}
}

// shown makes a path under the working folder relative.
func (s *Survey) shown(path string) string {
	if relative, err := filepath.Rel(s.Config.Dir(), path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}

func (s *Survey) gap(pos diag.Pos, reason, advice string) {
	s.add(Finding{Status: NotFollowed, Reason: reason, Advice: advice}, pos)
}

// verdict records something that is native unless there is an error about it.
func (s *Survey) verdict(kind, name string, err error, pos diag.Pos) {
	f := Finding{Kind: kind, Name: name}
	if err != nil {
		problem := diag.At(pos, err)
		f.Status, f.Reason, f.Advice = Unsupported, problem.Msg, problem.Hint
	}
	s.add(f, pos)
}

func (s *Survey) python(plugin pyplugin.Plugin, pos diag.Pos) {
	f := Finding{
		Status: PythonOnController, Kind: plugin.Kind.Noun(), Name: plugin.Name, File: plugin.Path,
		Advice: "if you trust it, run with --allow-python-plugins; it needs ansible-core on the controller",
	}
	if err := s.Library.Refuse(plugin); err != nil {
		f.refusal = diag.At(pos, err)
	}
	if plugin.Presumed {
		f.Reason = fmt.Sprintf("only running the file would tell whether it has this %s", plugin.Kind)
	}
	s.add(f, pos)
}

// Report ends the survey.
func (s *Survey) Report() *Report {
	for i := 0; i < len(s.later); i++ {
		s.later[i]()
	}
	s.later = nil
	s.listStoppers()
	r := &Report{NeedsPythonPlugins: s.needsPlugins, Plugins: s.plugins()}
	parts := []*[]*Finding{&r.Native, &r.PythonOnTarget, &r.PythonOnController, &r.Unsupported, &r.Guessed, &r.NotFollowed}
	for _, part := range parts {
		*part = []*Finding{}
	}
	for _, f := range slices.SortedFunc(maps.Values(s.findings), compareFindings) {
		slices.SortFunc(f.Places, func(a, b Place) int {
			return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
		})
		f.Places = slices.Compact(f.Places)
		*parts[f.Status] = append(*parts[f.Status], f)
	}
	r.WillStart = !slices.ContainsFunc(slices.Concat(r.Unsupported, r.PythonOnTarget), stopsRun)
	return r
}

func compareFindings(a, b *Finding) int {
	if a.StopsRun != b.StopsRun {
		if a.StopsRun {
			return 1
		}
		return -1
	}
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.File, b.File), cmp.Compare(a.Reason, b.Reason))
}

// Refusals returns a problem for each plugin and piece of Python that may not run.
func (r *Report) Refusals() diag.List {
	var problems diag.List
	for _, f := range slices.Concat(r.Unsupported, r.PythonOnController) {
		if f.refusal != nil {
			problems = append(problems, f.refusal)
		}
	}
	return problems
}
