package lookups

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
)

// generalSettings maps the options that plugins share with the engine to the engine's settings.
var generalSettings = map[string]string{
	"ssh.host_key_checking": "HOST_KEY_CHECKING",
	"ssh.port":              "DEFAULT_REMOTE_PORT",
	"ssh.private_key_file":  "DEFAULT_PRIVATE_KEY_FILE",
	"ssh.remote_user":       "DEFAULT_REMOTE_USER",
	"ssh.timeout":           "DEFAULT_TIMEOUT",
	"local.pipelining":      "ANSIBLE_PIPELINING",
	"jsonfile._prefix":      "CACHE_PLUGIN_PREFIX",
	"jsonfile._timeout":     "CACHE_PLUGIN_TIMEOUT",
	"jsonfile._uri":         "CACHE_PLUGIN_CONNECTION",
}

// settingVariables holds the variables that beat a setting, the strongest first, where they are not named after it.
var settingVariables = map[string][]string{
	"INTERPRETER_PYTHON":       {"ansible_python_interpreter"},
	"FACTS_MODULES":            {"ansible_facts_modules"},
	"ssh.reconnection_retries": {"ansible_ssh_retries"},
	"ssh.remote_user":          {"ansible_ssh_user", "ansible_user"},
}

func configLookup(c *call) ([]any, error) {
	onMissing := c.choice("on_missing", "error", "skip", "warn")
	plugin := fqcn.Short(c.text("plugin_name", ""))
	if (plugin == "") != (c.text("plugin_type", "") == "") {
		return nil, errors.New("plugin_type and plugin_name go together")
	}
	return c.eachText(func(name string) ([]any, error) {
		v, origin, err := c.setting(plugin, name)
		switch {
		case err != nil:
			return nil, err
		case origin != "" && c.flag("show_origin", false):
			return []any{value.Tuple{v, origin}}, nil
		case origin != "":
			return []any{v}, nil
		case onMissing == "error":
			return nil, diag.Errorf(c.pos, "there is no setting %q", name).WithHint("playwarden config list shows them all")
		case onMissing == "warn":
			c.Warn.At(c.pos, "there is no setting %q", name)
		}
		return nil, nil
	})
}

// setting returns an empty origin for a setting that does not exist.
func (c *call) setting(plugin, name string) (v any, origin string, err error) {
	var variables []string
	if plugin != "" {
		variables = []string{"ansible_" + plugin + "_" + strings.TrimPrefix(name, "become_"), "ansible_" + name}
		name = plugin + "." + name
	}
	if special, ok := settingVariables[name]; ok {
		variables = special
	}
	entries := c.Config.Entries()
	i := slices.IndexFunc(entries, func(e config.Entry) bool { return e.Name == cmp.Or(generalSettings[name], name) })
	if i < 0 {
		return nil, "", nil
	}
	for _, variable := range variables {
		if v, found, err := c.t.Var(variable); found || err != nil {
			return v, "var: " + variable, err
		}
	}
	return entries[i].Value, cmp.Or(entries[i].Origin, "default"), nil
}
