package datafile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/vault"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func sealed(t *testing.T, text string) string {
	t.Helper()
	data, err := vault.Encrypt([]byte(text), []byte("pw"), "", nil)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestCurrentVarsSharesAValueUntilTheFileChanges(t *testing.T) {
	t.Chdir(t.TempDir())
	l := NewLoader(nil, nil)
	write(t, "v.yml", "a: mine\nb: !unsafe theirs")
	first, _ := l.CurrentVars("v.yml")
	if second, err := l.CurrentVars("v.yml"); first != second || !l.Wrote("mine") || l.Wrote("theirs") {
		t.Errorf("got %p and %p, %v", first, second, err)
	}
	loaded, _ := l.LoadVars("v.yml")
	write(t, "v.yml", "a: 2")
	if again, err := l.LoadVars("v.yml"); again != loaded || again.Value("a") != "mine" {
		t.Errorf("LoadVars did not keep to what it first read: %s, %v", value.Repr(again), err)
	}
	if third, err := l.CurrentVars("v.yml"); third.Value("a") != 2 {
		t.Errorf("got %s, %v", value.Repr(third), err)
	}
	info, _ := os.Stat("v.yml")
	write(t, "v.yml", "a: 3")
	if err := os.Chtimes("v.yml", info.ModTime(), info.ModTime()); err != nil {
		t.Fatal(err)
	}
	if fourth, err := l.CurrentVars("v.yml"); fourth.Value("a") != 3 {
		t.Errorf("with the same size and date, got %s, %v", value.Repr(fourth), err)
	}
	if _, err := l.Load("missing.yml"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestVaults(t *testing.T) {
	t.Chdir(t.TempDir())
	keyring := new(vault.Keyring)
	keyring.Add("", []byte("pw"))
	write(t, "whole.yml", sealed(t, "a: !vault |\n "+strings.ReplaceAll(sealed(t, "inner"), "\n", "\n ")))
	vars, err := NewLoader(keyring, nil).LoadVars("whole.yml")
	if err != nil {
		t.Fatal(err)
	}
	if got, err := vars.Value("a").(*value.Encrypted).Open(); got != "inner" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := NewLoader(nil, nil).Load("whole.yml"); !errors.Is(err, vault.ErrLocked) || !strings.HasPrefix(err.Error(), "whole.yml: ") {
		t.Errorf("got %v", err)
	}
	write(t, "broken.yml", sealed(t, "a: hunter2: x"))
	if _, err := NewLoader(keyring, nil).Load("broken.yml"); err == nil || strings.Contains(diag.Format(err), "hunter2") {
		t.Errorf("got %s", diag.Format(err))
	}
}

func TestVarsFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	for path := range strings.FieldsSeq("all/b.yml all/a all/sub/c.json all/.hid all/b.yml~ all/x.txt all/d.bak/e all.yml web.yaml web.json") {
		write(t, path, "")
	}
	for name, want := range map[string]string{"all": "all/a all/b.yml all/sub/c.json", "web": "web.yaml", "db": ""} {
		if got, err := VarsFiles(".", name); strings.Join(got, " ") != want || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestFind(t *testing.T) {
	t.Chdir(t.TempDir())
	for path := range strings.FieldsSeq("real/role/files/a real/role/a real/role/b real/shared play/files/b play/files/c") {
		write(t, path, "")
	}
	if err := os.Symlink("real/role", "role"); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"a": "role/files/a", "b": "role/b", "files/c": "play/files/c", "../shared": "real/shared", "d": ""} {
		if got, tried := Find([]string{"role", "play"}, "files", name); got != want {
			t.Errorf("%s: got %q after %q", name, got, tried)
		}
	}
}
