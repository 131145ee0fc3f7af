package plugintest

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/aymanbagabas/go-udiff"
)

// files maps paths in a case's folder to their content. Nil is a file that is not there.
type files map[string]*string

func (f files) mistake() error {
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if !filepath.IsLocal(name) {
			return fmt.Errorf("the file %q is not inside the case's folder", name)
		}
	}
	return nil
}

func (f files) write(dir string) error {
	for name, content := range f {
		if content == nil {
			continue
		}
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(*content), 0o644)); err != nil {
			return err
		}
	}
	return nil
}

func (f files) expect(dir string) error {
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(f)) {
		got, err := os.ReadFile(filepath.Join(dir, name))
		switch missing := errors.Is(err, fs.ErrNotExist); {
		case f[name] == nil && !missing:
			problems = append(problems, fmt.Errorf("%s is there; want it gone", name))
		case f[name] == nil:
		case err != nil:
			problems = append(problems, fmt.Errorf("%s: %w", name, errors.Unwrap(err)))
		default:
			problems = append(problems, expectText(name, string(got), *f[name]))
		}
	}
	return errors.Join(problems...)
}

func expectText(what, got, want string) error {
	if got == want {
		return nil
	}
	return fmt.Errorf("%s differs:\n%s", what, udiff.Unified("want", "got", want, got))
}

// snapshot describes each path under a folder: its type, mode and content.
type snapshot map[string]string

func takeSnapshot(dir string) snapshot {
	s := snapshot{}
	// What cannot be read is described by its error.
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, _ error) error {
		path := filepath.Join(dir, name)
		info, err := os.Lstat(path)
		switch {
		case err != nil:
			s[name] = err.Error()
		case info.Mode().IsRegular():
			content, err := os.ReadFile(path)
			s[name] = fmt.Sprint(info.Mode(), sha256.Sum256(content), err)
		default:
			link, _ := os.Readlink(path)
			s[name] = fmt.Sprint(info.Mode(), link)
		}
		return nil
	})
	return s
}

// changes returns the sorted paths that differ in a later snapshot.
func (s snapshot) changes(later snapshot) []string {
	all := maps.Clone(s)
	maps.Copy(all, later)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool { return s[name] == later[name] })
}
