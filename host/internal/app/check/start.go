package check

import (
	"errors"
	"slices"

	"github.com/playwarden/playwarden/host/internal/action/pyplugin"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/format/config"
)

// Stoppers tells the survey what keeps the run from starting. It comes before the playbooks, so that the places which
// stop the run are listed apart from other uses of the same thing.
func (s *Survey) Stoppers(err error) {
	var problems diag.List
	problems.Add(err)
	for _, problem := range problems {
		if _, python := errors.AsType[pyplugin.Refusal](problem); python && !config.NoPython.Get(s.Config) {
			s.needsPlugins = true
		} else {
			s.stoppers = append(s.stoppers, &stopper{Error: problem})
		}
	}
}

// stopper is a problem that keeps the run from starting. Listed says that a finding stands for it.
type stopper struct {
	*diag.Error
	listed bool
}

// stopsRun reports whether a finding at a place keeps the run from starting.
func (s *Survey) stopsRun(f *Finding, pos diag.Pos) bool {
	stops := false
	for _, stopper := range s.stoppers {
		sameWords := stopper.Msg == f.Reason && (stopper.Pos.String() == pos.String() || !stopper.Pos.Known())
		samePlace := pos.Line > 0 && stopper.Pos.String() == pos.String() && f.Name != "" && (f.Status == Unsupported || f.lacking)
		if sameWords || samePlace {
			stopper.listed, stops = true, true
		}
	}
	return stops
}

// listStoppers adds those that no finding stands for.
func (s *Survey) listStoppers() {
	for _, stopper := range s.stoppers {
		if !stopper.listed {
			s.add(Finding{Status: Unsupported, Kind: "problem", Reason: stopper.Msg, Advice: stopper.Hint}, stopper.Pos)
		}
	}
}

// Passes reports whether the run will start, and nothing on any path is known to fail for lack of support.
func (r *Report) Passes() bool {
	return len(r.Unsupported) == 0 && !slices.ContainsFunc(r.PythonOnTarget, isLacking)
}

func isLacking(f *Finding) bool { return f.lacking }

func stopsRun(f *Finding) bool { return f.StopsRun }

// headline says whether the run will start.
func (r *Report) headline() string {
	if !r.WillStart {
		return "The run will not start."
	}
	line := "The run will start"
	if r.NeedsPythonPlugins {
		line += " with --allow-python-plugins"
	}
	if !r.Passes() {
		line += ", but a task fails if it reaches something that is not supported"
	}
	return line + "."
}
