package option

import (
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
)

// OwnPlugins knows a project's own connection and become plugins. They are Python, and cannot be run. In Ansible one
// takes the place of the built-in with its name, so using ours instead could reach another machine, or act as another
// user. It is safe for concurrent use.
type OwnPlugins struct {
	mu sync.RWMutex
	// files holds each plugin's path.
	files map[ownPlugin]string
}

type ownPlugin struct{ kind, name string }

// AddFolder looks for them beside a playbook or in a role.
func (o *OwnPlugins) AddFolder(dir string) {
	for _, kind := range []string{"connection", "become"} {
		o.AddDirs(kind, filepath.Join(dir, kind+"_plugins"))
	}
}

// AddDirs looks for plugins of the kind "connection" or "become" in directories, which need not exist.
func (o *OwnPlugins) AddDirs(kind string, dirs ...string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.files == nil {
		o.files = map[ownPlugin]string{}
	}
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if name, isPython := strings.CutSuffix(entry.Name(), ".py"); isPython {
				o.files[ownPlugin{kind, name}] = filepath.Join(dir, entry.Name())
			}
		}
	}
}

// Any reports whether there is one. A nil OwnPlugins has none.
func (o *OwnPlugins) Any() bool {
	if o == nil {
		return false
	}
	o.mu.RLock()
	defer o.mu.RUnlock()
	return len(o.files) > 0
}

// Refusal returns an error if a name means one of them. A nil OwnPlugins has none.
func (o *OwnPlugins) Refusal(kind, name string) error {
	if o == nil {
		return nil
	}
	o.mu.RLock()
	defer o.mu.RUnlock()
	path := o.files[ownPlugin{kind, strings.TrimPrefix(name, fqcn.Legacy+".")}]
	if path == "" {
		return nil
	}
	return diag.Errorf(diag.Pos{}, "the %s plugin %s is the project's own (%s), and Python %s plugins cannot be run", kind, name, path, kind).
		WithHint("to use a built-in one, give its full name, such as ansible.builtin.ssh or ansible.builtin.sudo")
}
