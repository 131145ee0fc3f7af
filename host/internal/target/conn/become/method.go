package become

import (
	"cmp"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/target/conn/option"
)

// method is one way to become another user.
type method struct {
	// name is also the default program, and part of the names of the method's variables and settings.
	name string
	// collection is where Ansible has the method, if that is not ansible.builtin.
	collection   string
	defaultFlags string
	// command returns a line for the login shell that runs line as the become user.
	command func(b Become, line string) (string, error)

	// The rest may be left out.

	// settings are for a method that "playwarden config" lists. Any other gets the usual ones, under its name.
	settings methodSettings
	// prompts and chdir read the options for further words for "password", and for the working folder.
	prompts, chdir func(*option.Source) string
	// See NeedsTerminal, KeepsOperatorsTerminal and TimeLimitTest.
	asksOnTerminal, remembersByTerminal bool
	timeLimitTest                       func(Become) string

	variables struct{ user, exe, flags, password *option.Option }
}

type methodSettings struct{ user, exe, flags, password option.Setting }

// methods holds each method under its short name and its qualified one.
var methods = map[string]*method{}

func register(m *method) {
	named := strings.NewReplacer("{name}", m.name, "{NAME}", strings.ToUpper(m.name)).Replace
	declare := func(sources string) *option.Option { return option.New(named(sources)) }
	m.variables.user = declare("ansible_become_user ansible_{name}_user")
	m.variables.exe = declare("ansible_become_exe ansible_{name}_exe")
	m.variables.flags = declare("ansible_become_flags ansible_{name}_flags")
	m.variables.password = option.NewSecret(named("ansible_become_password ansible_become_pass ansible_{name}_pass"))
	if m.settings == (methodSettings{}) {
		m.settings = methodSettings{
			user:     userSetting{setting{declare("ANSIBLE_BECOME_USER ANSIBLE_{NAME}_USER privilege_escalation.become_user {name}_become_plugin.user"), ""}},
			exe:      setting{declare("ANSIBLE_BECOME_EXE ANSIBLE_{NAME}_EXE privilege_escalation.become_exe {name}_become_plugin.executable"), ""},
			flags:    setting{declare("ANSIBLE_BECOME_FLAGS ANSIBLE_{NAME}_FLAGS privilege_escalation.become_flags {name}_become_plugin.flags"), m.defaultFlags},
			password: setting{option.NewSecret(named("ANSIBLE_BECOME_PASS ANSIBLE_{NAME}_PASS {name}_become_plugin.password")), ""},
		}
	}
	methods[m.name] = m
	methods[cmp.Or(m.collection, "ansible.builtin")+"."+m.name] = m
}

// setting is read from the environment and ansible.cfg.
type setting struct {
	option   *option.Option
	fallback string
}

func (s setting) Get(c *config.Config) string { return s.Configured(c) }

func (s setting) Configured(c *config.Config) string {
	if name, text := s.option.Configured(c); name != "" {
		return text
	}
	return s.fallback
}

// userSetting also follows --become-user.
type userSetting struct{ setting }

func (s userSetting) Get(c *config.Config) string {
	if flag := config.BecomeUser.Get(c); flag != config.BecomeUser.Configured(c) {
		return flag
	}
	return s.Configured(c)
}

// Names returns the methods' short names, sorted.
func Names() (names []string) {
	for name, m := range methods {
		if name == m.name {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Check refuses a method that Playwarden does not have.
func Check(name string) error {
	_, err := find(name)
	return err
}

func find(name string) (*method, error) {
	if m := methods[fqcn.Short(name)]; m != nil {
		return m, nil
	}
	return nil, diag.Errorf(diag.Pos{}, "the become method %q is not supported", name).WithHint("use one of %s", strings.Join(Names(), ", "))
}
