package pyplugin

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/bounded"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/inventory"
)

// FindInventory implements inventory.Options.Foreign.
func (p *Plugins) FindInventory(name string, builtin bool) (inventory.Foreign, error) {
	f := p.find(Inventory, name, func(next string) bool { return builtin && next == name })
	if f.err != nil || f.Path == "" {
		return nil, f.err
	}
	if err := p.Refuse(f.Plugin); err != nil {
		return nil, err
	}
	core, err := p.AnsibleCore()
	if err != nil {
		return nil, err
	}
	program := filepath.Join(core.Bin, "ansible-inventory")
	if core.Bin == "" || !isFile(program) || isOurselves(program) {
		return nil, diag.Errorf(diag.Pos{}, "the inventory plugin %s needs ansible-inventory, and the ansible-core in %s has none", name, core.Dir).
			WithHint("name the folder of its programs in the setting ansible_core")
	}
	return func(r inventory.Request) (*value.Map, error) { return p.list(program, r) }, nil
}

func isOurselves(program string) bool {
	self, _ := os.Executable() // If it is unknown, it is no file.
	ours, err := os.Stat(self)
	theirs, otherErr := os.Stat(program)
	return err == nil && otherErr == nil && os.SameFile(ours, theirs)
}

// list has ansible-inventory read one source.
func (p *Plugins) list(program string, r inventory.Request) (*value.Map, error) {
	cmd := exec.Command(program, "--list", "--export", "--inventory="+r.Source)
	if r.ExtraVars.Len() > 0 {
		path, err := writePrivate(r.ExtraVars)
		if err != nil {
			return nil, fmt.Errorf("cannot hand the extra variables to ansible-inventory: %w", err)
		}
		defer os.Remove(path)
		cmd.Args = append(cmd.Args, "--extra-vars=@"+path)
	}
	var stderr bounded.Remarks
	cmd.Env, cmd.Stderr = p.inventoryEnvironment(r), &stderr
	printed, err := bounded.Output(cmd)
	said := strings.TrimSpace(stderr.String())
	if err != nil {
		return nil, fmt.Errorf("ansible-inventory failed (%w): %s", err, said)
	} else if said != "" {
		p.Warn.At(diag.In(r.Source), "ansible-inventory says: %s", said)
	}
	// A plugin may have printed something first.
	printed = printed[bytes.LastIndex(printed, []byte("\n{\n"))+1:]
	return p.parseListing(r.Source, printed)
}

// parseListing keeps a cloud's text inert. Since 2.19, ansible-inventory names a profile, and marks all text that is
// not the user's own. Before that it cannot tell them apart, so all of it is marked here.
func (p *Plugins) parseListing(source string, printed []byte) (*value.Map, error) {
	parsed, err := value.ParseJSON(printed)
	listing, ok := parsed.(*value.Map)
	if !ok {
		return nil, errors.Join(errors.New("ansible-inventory did not print a JSON object"), err)
	}
	if meta, _ := listing.Value("_meta").(*value.Map); !meta.Has("profile") {
		if printed, err = value.AppendJSON(nil, markUnsafe(listing), value.JSONOptions{ASCII: true}); err != nil {
			return nil, err
		}
	}
	parsed, err = p.Files.Parse(source+" (from ansible-inventory)", printed)
	listing, _ = parsed.(*value.Map)
	return listing, err
}

// markUnsafe changes the containers in v.
func markUnsafe(v any) any {
	switch v := v.(type) {
	case string:
		return value.MapOf("__ansible_unsafe", v)
	case *value.List:
		for i, item := range v.Items {
			v.Items[i] = markUnsafe(item)
		}
	case *value.Map:
		for key, item := range v.Named() {
			if _, text := item.(string); !text || v.Len() > 1 || key != "__ansible_unsafe" && key != "__ansible_vault" {
				v.Set(key, markUnsafe(item))
			}
		}
	}
	return v
}

func (p *Plugins) inventoryEnvironment(r inventory.Request) []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	env := append(p.environment(p.folders),
		"ANSIBLE_INVENTORY_ENABLED="+r.Format, "ANSIBLE_INVENTORY_UNPARSED_FAILED=1", "ANSIBLE_VERBOSITY=0", "ANSIBLE_FORCE_COLOR=0")
	if !r.VarsFiles {
		env = append(env, "ANSIBLE_VARS_ENABLED=")
	}
	return env
}

// writePrivate saves variables in a file that only the user can read.
func writePrivate(vars *value.Map) (string, error) {
	data, err := value.AppendJSON(nil, vars, value.JSONOptions{ASCII: true})
	if err != nil {
		return "", err
	}
	file, err := os.CreateTemp("", "playwarden-*.json")
	if err != nil {
		return "", err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}
