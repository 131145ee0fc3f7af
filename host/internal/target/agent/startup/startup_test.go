package startup

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWhatOutdatesAnAgent(t *testing.T) {
	plain, sudo := Origin{}, Origin{LoginUser: "ada", Become: true}
	sudoLogin := Origin{LoginUser: "ada", Become: true, Profile: true}
	for _, c := range []struct {
		origin     Origin
		path, text string
		want       Change
	}{
		{plain, "app/.bashrc", "export A=1", Process},
		{plain, "app/.tool/env", "export A=1", Process},
		{plain, "app/.tool/more", "export A=1", Process},
		{plain, "app/.bashrc.d/new.sh", "", Process},
		{plain, "app/.ssh/environment", "A=1", Process},
		{plain, "app/.profile", "export A=1", ""},
		{plain, "app/.tool/data", "", ""},
		{plain, "app/commented", "", ""},
		{plain, "etc/sudoers.d/old", "rule", ""},
		{plain, "etc/environment", "A=1", Login},
		{plain, "etc/security/limits.d/old.conf", "limit", Login},
		{plain, "etc/group", "docker:x:9:bo,app", Login},
		{plain, "etc/group", "docker:x:9:bo", ""},
		{plain, "etc/passwd", "bo:x:4002:4002::/:/bin/sh", ""},
		{sudo, "etc/group", "docker:x:9:app", Process},
		{sudo, "etc/group", "docker:x:9:ada", Login},
		{sudo, "etc/sudoers.d/old", "rule", Process},
		{sudo, "etc/pam.d/sudo", "session", Process},
		{sudo, "ada/.zshenv", "export A=1", Process},
		{sudo, "app/.profile", "export A=1", ""},
		{sudoLogin, "app/.profile", "export A=1", Process},
		{sudoLogin, "app/bin/program", "", Process},
		{sudoLogin, "programs/pyenv", "", Process},
		{plain, "programs/pyenv", "", ""},
		{sudoLogin, "etc/profile.d/new.sh", "", Process},
	} {
		root := t.TempDir()
		add := func(path, text string) {
			path = filepath.Join(root, path)
			old, _ := os.ReadFile(path)
			text = strings.ReplaceAll(text, "ROOT", root) + "\n"
			if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, append(old, text...), 0o644) != nil {
				t.Fatal("cannot write", path)
			}
		}
		add("etc/passwd", fmt.Sprintf("app:x:%d:1::ROOT/app:/bin/bash\nada:x:4001:4001::ROOT/ada:/bin/zsh", os.Geteuid()))
		add("app/.bashrc", "export TOOL=\"$HOME/.tool\"\n[ -s \"$TOOL/env\" ] && \\. \"$TOOL/env\"\n# . ~/commented\nfor f in ~/.bashrc.d/*.sh; do . $f; done")
		add("app/.tool/env", "source .tool/more")
		add("app/.profile", `if [ -d "$HOME/bin" ]; then PATH="$HOME/bin:$PATH"; fi`)
		add("app/.profile", `eval "$(pyenv init -)"`)
		t.Setenv("PATH", root+"/programs")
		for _, path := range []string{"etc/sudoers.d/old", "etc/security/limits.d/old.conf", "etc/pam.d/sudo"} {
			add(path, "")
		}
		w := &Watch{root: root}
		if first, second := w.Check(&c.origin), w.Check(&c.origin); first != "" || second != "" {
			t.Fatalf("%+v: with no change, got %q and %q", c.origin, first, second)
		}
		add(c.path, c.text)
		if got := w.Check(&c.origin); got != c.want {
			t.Errorf("%+v: after %q in %s, got %q, want %q", c.origin, c.text, c.path, got, c.want)
		}
	}
}

func TestARemovedFolderOutdatesAnAgent(t *testing.T) {
	folder := t.TempDir()
	w := &Watch{Folders: []string{folder}, root: t.TempDir()}
	w.Check(&Origin{})
	if err := os.Remove(folder); err != nil {
		t.Fatal(err)
	}
	if got := w.Check(&Origin{}); got != Process {
		t.Errorf("got %q", got)
	}
}
