package filters

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"syscall"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
	"github.com/playwarden/playwarden/host/internal/format/vault"
)

// fileTests look at the controller's files, never a target's.
func (o Options) fileTests() table {
	tests := table{
		"exists":                 onString(func(p string) bool { return o.stat(os.Stat, p) != nil }),
		"link_exists":            onString(func(p string) bool { return o.stat(os.Lstat, p) != nil }),
		"file is_file":           onString(o.isFile),
		"directory is_dir":       onString(func(p string) bool { return hasType(o.stat(os.Stat, p), os.ModeDir) }),
		"link is_link":           onString(func(p string) bool { return hasType(o.stat(os.Lstat, p), os.ModeSymlink) }),
		"mount is_mount":         onString(o.isMount),
		"same_file is_same_file": define(o.sameFile, "f2"),
		"vaulted_file":           define(o.isVaultFile, ""),
	}
	for name, test := range tests {
		tests[name] = o.seeking(test)
	}
	tests["abs is_abs"] = onString(filepath.IsAbs)
	return tests
}

// seeking is for a function whose subject is a path that it looks at. A plan must hear of those.
func (o Options) seeking(f jinja.Func) jinja.Func {
	do := f.Do
	f.Do = func(c *jinja.Call) (any, error) {
		if path := value.StrOrEmpty(c.Args[0]); path != "" {
			jinja.NoteSought(c.Runtime, o.absolute(path), "")
		}
		return do(c)
	}
	return f
}

// stat returns nil for a path that cannot be reached.
func (o Options) stat(look func(string) (os.FileInfo, error), p string) os.FileInfo {
	info, err := look(o.absolute(p))
	if err != nil || p == "" {
		return nil
	}
	return info
}

func hasType(info os.FileInfo, kind os.FileMode) bool {
	return info != nil && info.Mode().Type() == kind
}

func (o Options) isFile(p string) bool { return hasType(o.stat(os.Stat, p), 0) }

func (o Options) isMount(p string) bool {
	info, parent := o.stat(os.Lstat, p), o.stat(os.Lstat, p+"/..")
	if !hasType(info, os.ModeDir) || parent == nil {
		return false
	}
	return os.SameFile(info, parent) || info.Sys().(*syscall.Stat_t).Dev != parent.Sys().(*syscall.Stat_t).Dev
}

func (o Options) sameFile(a *args) (any, error) {
	first, err := os.Stat(o.absolute(a.str(0)))
	second, secondErr := os.Stat(o.absolute(a.str(1)))
	return os.SameFile(first, second), cmp.Or(err, secondErr)
}

func (o Options) isVaultFile(a *args) (any, error) {
	const enough = 256
	file, err := os.Open(o.absolute(a.str(0)))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, enough))
	return vault.IsVault(start), err
}
