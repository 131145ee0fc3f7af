// Package option reads the options of connections and become methods from a host's variables, a task's keywords and
// the configuration.
package option

import (
	"cmp"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/secrets"
	"github.com/playwarden/playwarden/host/internal/format/config"
)

// Option says where one option may be set. In each list, the first that is set wins.
type Option struct {
	variables, env, ini []string
}

// variables holds every variable that sets an option. It is complete once the program is initialised.
var variables = map[string]bool{}

// New declares an option, and must be called while the program is initialised. Of the words of sources, those in
// capitals are environment variables, those with a dot are a section and key of ansible.cfg, and the rest are a
// host's variables. As in ansible-doc, a later word beats an earlier one of its kind.
func New(sources string) *Option {
	o := &Option{}
	for _, source := range slices.Backward(strings.Fields(sources)) {
		switch {
		case source == strings.ToUpper(source):
			o.env = append(o.env, source)
		case strings.Contains(source, "."):
			o.ini = append(o.ini, source)
		default:
			o.variables = append(o.variables, source)
			variables[source] = true
		}
	}
	return o
}

var secretOptions []*Option

// NewSecret is New for a password or a token, which is then masked even where no task has used it yet.
func NewSecret(sources string) *Option {
	o := New(sources)
	for _, name := range o.variables {
		secrets.DeclareVariable(name)
	}
	secretOptions = append(secretOptions, o)
	return o
}

// ConfiguredSecrets returns those that the environment and ansible.cfg give.
func ConfiguredSecrets(c *config.Config) (texts []string) {
	for _, o := range secretOptions {
		if _, text := o.Configured(c); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// IsVariable reports whether a host's variable sets any option.
func IsVariable(name string) bool { return variables[name] }

// Configured returns what the environment or ansible.cfg says, and the name under which it does. That is empty if
// neither says anything.
func (o *Option) Configured(c *config.Config) (name, text string) {
	for _, name := range o.env {
		if text, ok := c.Env(name); ok {
			return name, text
		}
	}
	for _, name := range o.ini {
		section, key, _ := strings.Cut(name, ".")
		if text, ok := c.Ini(section, key); ok {
			return name, text
		}
	}
	return "", ""
}

// Keywords are what a play and its task say. A zero field is unset.
type Keywords struct {
	// Host is the name in the inventory.
	Host                   string
	Connection, RemoteUser string
	Port                   int

	Become                                           *bool
	BecomeMethod, BecomeUser, BecomeFlags, BecomeExe string

	// Blank holds, by name, the text keywords that are set to null or to "".
	Blank map[string]any

	// Dir is the working folder of a local connection.
	Dir string
}

// Setting is what a keyword falls back on, such as a config.Setting.
type Setting interface {
	// Get includes the command line's flag, and Configured does not.
	Get(*config.Config) string
	Configured(*config.Config) string
}

// Keyword returns a keyword, or else its setting. One that is null drops the flag, and one that is "" the setting too.
func (s *Source) Keyword(name, given string, setting Setting) string {
	v, blank := s.Blank[name]
	switch {
	case !blank:
		return cmp.Or(given, setting.Get(s.Config))
	case v == nil:
		return setting.Configured(s.Config)
	}
	return ""
}

// PluginKeyword returns a keyword that names a plugin, or else its setting. One that is blank names none.
func (s *Source) PluginKeyword(name, given string, setting Setting) string {
	if _, blank := s.Blank[name]; blank {
		return ""
	}
	return cmp.Or(given, setting.Get(s.Config))
}
