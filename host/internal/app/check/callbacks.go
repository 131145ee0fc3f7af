package check

import (
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
)

// callbacks surveys the one that prints, those that are enabled, and the Python ones that need no enabling. pos is
// that of the settings.
func (at *site) callbacks(pos diag.Pos) {
	registry := at.Actions.Registry
	for _, dir := range config.CallbackPluginPath.Get(at.Config) {
		_ = registry.AddDir(abi.KindCallback, dir, "") // A run goes on without a file that it cannot use.
	}
	printer := config.StdoutCallback.Get(at.Config)
	at.Stoppers(at.findPrinter(printer))
	at.choice("callback", playbook.Setting{Raw: printer, Pos: pos}, at.findPrinter)
	enabled := config.CallbacksEnabled.Get(at.Config)
	for _, name := range slices.DeleteFunc(slices.Clone(enabled), func(name string) bool { return name == "" }) {
		err := at.Actions.AddCollection(name)
		if _, ok := registry.Find(abi.KindCallback, name); ok || err != nil {
			at.verdict("callback", name, err, pos)
		} else {
			at.leftOut(name, pos)
		}
	}
	for _, name := range registry.UnaskedCallbacks(enabled) {
		at.leftOut(name, diag.Pos{})
	}
}

func (s *Survey) findPrinter(name string) error {
	err := s.Actions.AddCollection(name)
	if _, ok := s.Actions.Registry.Find(abi.KindCallback, name); ok || err != nil {
		return err
	}
	return diag.Errorf(diag.Pos{}, "stdout_callback names %s, and there is no such Wasm callback", name).
		WithHint("set ANSIBLE_STDOUT_CALLBACK=default; callback_result_format = yaml gives results in YAML")
}

// leftOut records a callback that a run does without.
func (s *Survey) leftOut(name string, pos diag.Pos) {
	f := Finding{
		Status: Unsupported, Kind: "callback", Name: name, Reason: "there is no such callback, and a run goes on without it",
		Advice: `remove it, or use one that "playwarden doc -t callback -l" lists`,
	}
	if path, ok := s.Actions.Registry.Foreign(abi.KindCallback, name); ok {
		f.File, f.Reason = path, "it is Python, and a run goes on without it"
	}
	s.add(f, pos)
}
