package events

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action/pyplugin"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/base/web/request"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/argspec"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/grant"
)

// callback is a plugin with its settings.
type callback struct {
	// Either plugin or python is set.
	plugin  *plugin.Plugin
	python  *pyplugin.Plugin
	spec    abi.CallbackSpec
	options []byte
	// writable holds the paths that the user gave to the options that allow writing.
	writable map[string]string
	pickups  pickups
	outbox   outbox
}

// defaultPrinter prints the run when the chosen callback cannot.
const defaultPrinter = "ansible.builtin.default"

func (c *callback) audience() audience {
	if c.spec.ForPeople {
		return people
	}
	return programs
}

// wants gives live output to the callback that prints only if it asks by name, which tells that it will show it.
func (c *callback) wants(t abi.EventType) bool {
	return len(c.spec.Events) == 0 && (t != abi.EventOutput || !c.spec.Stdout) || slices.Contains(c.spec.Events, t)
}

// chooseCallbacks picks the one that prints, those in folders that need no enabling, and those that are enabled.
func (s *Stream) chooseCallbacks() error {
	o := s.options
	if err := o.Registry.AddSearchPath(abi.KindCallback, o.Config); err != nil {
		s.warnNow(err.Error())
	}
	printer, err := s.printer(cmp.Or(o.Callback, config.StdoutCallback.Get(o.Config), "default"))
	if err != nil {
		return err
	}
	s.callbacks = append(s.callbacks, printer)
	if o.OnlyStdout {
		return nil
	}
	for _, p := range s.extras() {
		if c, err := s.configure(p); err != nil {
			s.warnNow(fmt.Sprintf("the run goes on without the callback %s: %s", p.FullName(), diag.Format(err)))
		} else {
			s.callbacks = append(s.callbacks, c)
		}
	}
	s.addPythonExtras()
	return nil
}

// printer returns the callback that prints. If the one with that name exists but may not run, a built-in one does.
func (s *Stream) printer(name string) (*callback, error) {
	registry := s.options.Registry
	p, problem := s.find(name)
	_, isPython := registry.Foreign(abi.KindCallback, name)
	if problem != nil || s.replacedByPython(name) {
		python, refusal := s.findPython(name, true)
		if python != nil {
			return python, nil
		}
		if refusal != nil && errors.Is(refusal, templar.ErrRefused) {
			problem, isPython = refusal, true
		}
	}
	switch {
	case problem != nil && isPython:
		s.warnNow(problem.Msg + "; the callback default prints the run")
		return s.printer(defaultPrinter)
	case problem != nil:
		return nil, problem
	case p.Unlisted() != "":
		builtin, ok := registry.Builtin(abi.KindCallback, name)
		if !ok || !builtin.Spec.Callback.Stdout {
			builtin, _ = registry.Find(abi.KindCallback, defaultPrinter)
		}
		s.warnNow(fmt.Sprintf("the callback %s prints the run, since %s", builtin.FullName(), diag.Format(p.Refusal(diag.Pos{}))))
		return s.configure(builtin)
	case !p.Spec.Callback.Stdout:
		return nil, diag.Errorf(diag.Pos{}, "the callback %s does not print a run, so it cannot be the stdout_callback", name).
			WithHint("name it in callbacks_enabled instead")
	}
	return s.configure(p)
}

func (s *Stream) extras() []*plugin.Plugin {
	var chosen []*plugin.Plugin
	for _, p := range s.options.Registry.All(abi.KindCallback) {
		if !p.Builtin && p.Collection == "" && !p.Spec.Callback.NeedsEnabled {
			chosen = append(chosen, p)
		}
	}
	for _, name := range config.CallbacksEnabled.Get(s.options.Config) {
		p, problem := s.find(name)
		if problem == nil && !s.replacedByPython(name) && !slices.ContainsFunc(chosen, func(other *plugin.Plugin) bool { return other.Spec == p.Spec }) {
			chosen = append(chosen, p)
		}
	}
	return slices.DeleteFunc(chosen, func(p *plugin.Plugin) bool { return p.Spec.Callback.Stdout })
}

func (s *Stream) find(name string) (*plugin.Plugin, *diag.Error) {
	registry := s.options.Registry
	if p, ok := registry.Find(abi.KindCallback, name); ok {
		return p, nil
	}
	problem := diag.Errorf(diag.Pos{}, "there is no callback named %q", name)
	if path, ok := registry.Foreign(abi.KindCallback, name); ok {
		problem = notWasm(path)
	}
	return nil, problem.WithHint("to print with the built-in one, set ANSIBLE_STDOUT_CALLBACK=default").
		Suggest(name, registry.Names(abi.KindCallback))
}

func notWasm(path string) *diag.Error {
	return diag.Errorf(diag.Pos{}, "the callback %s is not Wasm, and cannot run here", path)
}

// configure reads a plugin's options from the settings.
func (s *Stream) configure(p *plugin.Plugin) (*callback, error) {
	if err := p.Refusal(diag.Pos{}); err != nil {
		return nil, err
	}
	p.Warm()
	c := &callback{plugin: p, spec: p.Spec.Callback, writable: map[string]string{}}
	c.outbox.send = s.options.Send
	if c.outbox.send == nil {
		c.outbox.send = sendFromHere(request.Client{Env: s.options.Config.Env})
	}
	if slices.Contains(p.Spec.Capabilities, abi.CapArtifacts) && !p.Allowed(abi.CapArtifacts) {
		s.warnUngranted(p, grant.Grant{Kind: abi.CapArtifacts})
	}
	given := value.NewMap(0)
	for _, option := range p.Spec.Options {
		text, ok := setting(s.options.Config, s.granted(p, option))
		writes := option.Controller != nil && option.Controller.Write
		// Another's manifest must not choose where it may write.
		if !ok && writes && p.Builtin && json.Unmarshal(option.Default, &text) == nil {
			text, ok = s.options.Config.Path(text), true
		}
		if !ok && option.Required {
			return nil, diag.Errorf(diag.Pos{}, "the callback %s needs its option %s", p.FullName(), option.Name).
				WithHint("set %s", strings.Join(slices.Concat(option.Env, option.Config), " or "))
		} else if !ok {
			continue
		}
		given.Set(option.Name, text)
		if writes {
			c.writable[option.Name] = text
			if !p.Allowed(abi.CapController) {
				s.warnUngranted(p, grant.Grant{Kind: abi.CapController})
			}
		}
	}
	checked, err := argspec.Validate("the callback "+p.FullName(), p.Spec, given, diag.Pos{})
	for _, secret := range checked.Secrets {
		s.Secret(secret)
	}
	if err != nil {
		return nil, err
	}
	c.options, err = value.AppendJSON(nil, checked.Args, value.JSONOptions{})
	return c, err
}

// granted returns an option with only the sources that a plugin may read, and warns of the others that are set.
func (s *Stream) granted(p *plugin.Plugin, option abi.Option) *abi.Option {
	for _, source := range grant.ForOption(p.Spec, &option) {
		if p.Has(source) {
			continue
		}
		names, alone := &option.Env, abi.Option{Env: []string{source.Only}}
		if source.Kind == grant.Config {
			names, alone = &option.Config, abi.Option{Config: []string{source.Only}}
		}
		*names = slices.DeleteFunc(slices.Clone(*names), func(name string) bool { return name == source.Only })
		if _, isSet := setting(s.options.Config, &alone); isSet {
			s.warnUngranted(p, source)
		}
	}
	return &option
}

func (s *Stream) warnUngranted(p *plugin.Plugin, asked grant.Grant) {
	s.warnNow(fmt.Sprintf("the callback %s has not been granted %s; if you trust it, run: %s", p.FullName(), asked, p.GrantCommand()))
}

// setting returns an option's text. A relative path starts from the working folder, or from the file that holds it.
func setting(c *config.Config, option *abi.Option) (string, bool) {
	isPath := option.Type == abi.TypePath || option.Controller != nil
	for _, name := range option.Env {
		if text, _ := c.Env(name); text != "" && isPath {
			return c.Path(text), true
		} else if text != "" {
			return text, true
		}
	}
	for _, name := range option.Config {
		section, key, _ := strings.Cut(name, ".")
		text, _ := c.Ini(section, key)
		switch {
		case text == "":
			continue
		case !isPath:
			return text, true
		case !strings.ContainsAny(text[:1], "/~$"):
			text = filepath.Join(filepath.Dir(c.File()), text)
		}
		return c.Path(text), true
	}
	return "", false
}
