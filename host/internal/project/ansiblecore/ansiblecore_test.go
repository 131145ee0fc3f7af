package ansiblecore

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/host/internal/format/config"
)

// install lays out what several installers leave behind. Each installation has its name for a version.
func install(t *testing.T) (root string) {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	files := map[string]string{
		"ours/playwarden":        "\x7fELF",
		"ours/ansible":           "-> playwarden",
		"venv/bin/ansible":       "#!/bin/sh\n'''exec' ROOT/venv/bin/python3 \"$0\" \"$@\"\n",
		"venv/bin/python3":       "-> python3.13",
		"venv/bin/python3.13":    "",
		"pipx/ansible-playbook":  "-> ../venv/bin/ansible",
		"usr/bin/ansible":        "#! ROOT/usr/bin/python3\n",
		"user/bin/ansible":       "#!ROOT/usr/bin/python3\n",
		"source/bin/ansible":     "#!/usr/bin/env python\n",
		"unrelated/bin/ansible":  "#!/bin/sh\nexec playwarden adhoc\n",
		"unrelated/lib/whatever": "",
	}
	for site, version := range map[string]string{
		"venv/lib/python3.12/site-packages": "stale", "venv/lib/python3.13/site-packages": "venv",
		"usr/lib/python3/dist-packages": "debian", "user/lib/python3.11/site-packages": "user", "source/lib": "source",
	} {
		files[site+"/ansible/release.py"] = "__version__ = '" + version + "'\n"
		files[site+"/ansible/module_utils/basic.py"] = ""
	}
	for name, text := range files {
		path := filepath.Join(root, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755))
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			err = errors.Join(err, os.Symlink(target, path))
		} else {
			err = errors.Join(err, os.WriteFile(path, []byte(strings.ReplaceAll(text, "ROOT", root)), 0o755))
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func TestFind(t *testing.T) {
	root := install(t)
	t.Chdir(root)
	for _, c := range []struct{ path, setting, want string }{
		{"ROOT/ours:ROOT/unrelated/bin:ROOT/pipx:ROOT/usr/bin", "", "venv ROOT/venv/bin/python3"},
		{"ROOT/usr/bin", "", "debian ROOT/usr/bin/python3"},
		{"ROOT/user/bin", "", "user ROOT/usr/bin/python3"},
		{"ROOT/source/bin", "", "source "},
		{"ROOT/ours:usr/bin", "", "no ansible-core was found on PATH"},
		{"ROOT/usr/bin", "ROOT/venv", "venv ROOT/venv/bin/python3"},
		{"ROOT/usr/bin", "ROOT/pipx/ansible-playbook", "venv ROOT/venv/bin/python3"},
		{"", "ROOT/usr/lib/python3/dist-packages/ansible", "debian ROOT/usr/bin/python3"},
		{"ROOT/usr/bin", "ROOT/ours", "the setting ansible_core names ROOT/ours, and there is no ansible-core there"},
	} {
		t.Setenv("PATH", strings.ReplaceAll(c.path, "ROOT", root))
		t.Setenv("PLAYWARDEN_ANSIBLE_CORE", strings.ReplaceAll(c.setting, "ROOT", root))
		settings, err := config.Load(config.Options{})
		if err != nil {
			t.Fatal(err)
		}
		var got string
		if found, err := Find(settings); err != nil {
			got = err.Error()
		} else {
			got = found.Version + " " + found.Python
		}
		if got = strings.ReplaceAll(got, root, "ROOT"); got != c.want {
			t.Errorf("PATH %q and setting %q give %q, want %q", c.path, c.setting, got, c.want)
		}
	}
}
