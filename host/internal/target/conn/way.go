package conn

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/target/conn/become"
)

// Way says how a host was reached, wherever each option came from. It has no password, key or token. Undo logs store
// it, so its names in JSON must not change.
type Way struct {
	// Host is the name in the inventory.
	Host string `json:"host"`
	// Options holds each option under the name of its variable. A value is a string, a map of strings, or nil for one
	// that was withheld.
	Options map[string]any `json:"options"`
}

// Way returns how the target is reached. It needs Options.KeepWays.
func (t *Target) Way() Way { return *t.way }

// complete adds what no option's own value tells.
func (w *Way) complete(b become.Become, dir string) {
	if b.Active() {
		w.Options["ansible_become_method"] = b.Name()
	}
	key, _ := w.Options["ansible_private_key_file"].(string)
	if key != "" && !filepath.IsAbs(key) && !strings.ContainsAny(key[:1], "~%$") {
		w.Options["ansible_private_key_file"] = filepath.Join(dir, key)
	}
}

// Withholding returns a way without the free-form options that have one of these passwords in them, as a ProxyCommand
// with sshpass does.
func (w Way) Withholding(passwords []string) Way {
	w.Options = maps.Clone(w.Options)
	for name, v := range w.Options {
		text := fmt.Sprint(v)
		freeForm := strings.HasSuffix(name, "_args") || strings.HasSuffix(name, "_flags") || strings.HasSuffix(name, "_exe") || strings.Contains(name, "_env")
		if freeForm && slices.ContainsFunc(passwords, func(password string) bool { return password != "" && strings.Contains(text, password) }) {
			w.Options[name] = nil
		}
	}
	return w
}

// ChoosesIdentity reports whether a variable chooses the kind of connection or the user to become. Plays and tasks
// often set those, so what an inventory says need not be what a task had.
func ChoosesIdentity(variable string) bool {
	return slices.Contains([]string{"ansible_connection", "ansible_become", "ansible_become_method", "ansible_become_user"}, variable) ||
		slices.ContainsFunc(become.Names(), func(method string) bool { return variable == "ansible_"+method+"_user" })
}

func asVariable(v any) any {
	mapping, ok := v.(map[string]any)
	if !ok {
		return v
	}
	m := value.NewMap(len(mapping))
	for _, key := range slices.Sorted(maps.Keys(mapping)) {
		m.Set(key, mapping[key])
	}
	return m
}

// Retrace returns the target at the end of a way. What vars gives beats the way's own options.
func (p *Pool) Retrace(w Way, vars func(name string) (v any, found bool, err error)) (*Target, error) {
	return p.Target(Keywords{Host: w.Host, Dir: "/"}, func(name string) (any, bool, error) {
		if v, found, err := vars(name); found || err != nil {
			return v, found, err
		}
		v, found := w.Options[name]
		if found && v == nil { // Going on without it could lead to another machine.
			return nil, false, errors.New("it held a secret, and was not kept; give it with -i or -e")
		}
		return asVariable(v), found, nil
	})
}
