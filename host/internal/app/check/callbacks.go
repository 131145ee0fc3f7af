package check

import (
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/format/config"
)

// callbacks surveys the one that prints, those that are enabled, and the Python ones that need no enabling. pos is
// that of the settings.
func (at *site) callbacks(pos diag.Pos) {
	registry := at.Actions.Registry
	_ = registry.AddSearchPath(abi.KindCallback, at.Config) // A run goes on without a file that it cannot use.
	at.printer(at.Actions.CallbackName(config.StdoutCallback.Get(at.Config)), pos)
	enabled := config.CallbacksEnabled.Get(at.Config)
	for _, name := range slices.DeleteFunc(slices.Clone(enabled), func(name string) bool { return name == "" }) {
		err := at.Actions.AddCollection(name)
		switch found, ok := registry.Find(abi.KindCallback, name); {
		case err != nil:
			at.verdict("callback", name, err, pos)
		case ok:
			at.verdict("callback", name, found.Refusal(pos), pos)
		default:
			at.leftOut(name, pos)
		}
	}
	for _, name := range registry.UnaskedCallbacks(enabled) {
		at.leftOut(name, diag.Pos{})
	}
}

// printer surveys the stdout_callback. A built-in one prints in place of one that is Python or is not in the lock file.
func (s *Survey) printer(name string, pos diag.Pos) {
	if name == "" {
		return
	}
	err := s.Actions.AddCollection(name)
	found, isWasm := s.Actions.Registry.Find(abi.KindCallback, name)
	_, isPython := s.Actions.Registry.Foreign(abi.KindCallback, name)
	python, _ := s.Actions.Plugins.FindCallback(name) // A check allows none.
	switch {
	case err != nil:
	case isWasm && found.Unlisted() != "":
		s.verdict("callback", name, found.Refusal(pos), pos)
		return
	case isWasm:
		err = found.Refusal(pos)
	case isPython, python.Path != "":
		s.leftOut(name, pos)
		return
	default:
		err = diag.Errorf(diag.Pos{}, "stdout_callback names %s, and there is no such callback", name).
			WithHint("set ANSIBLE_STDOUT_CALLBACK=default; callback_result_format = yaml gives results in YAML")
	}
	s.Stoppers(err)
	s.verdict("callback", name, err, pos)
}

// leftOut records a callback that is not Wasm. Even one that may not run keeps no run from starting.
func (s *Survey) leftOut(name string, pos diag.Pos) {
	if python, _ := s.Actions.Plugins.FindCallback(name); python.Path != "" {
		s.add(Finding{
			Status: PythonOnController, Kind: "callback", Name: name, File: python.Path,
			Advice: "if you trust it, run with --allow-python-plugins; otherwise a run goes on without it",
		}, pos)
		return
	}
	f := Finding{
		Status: Unsupported, Kind: "callback", Name: name, Reason: "there is no such callback, and a run goes on without it",
		Advice: `remove it, or use one that "playwarden doc -t callback -l" lists`,
	}
	if path, ok := s.Actions.Registry.Foreign(abi.KindCallback, name); ok {
		f.File, f.Reason = path, "it is neither Wasm nor Python, and a run goes on without it"
	}
	s.add(f, pos)
}
