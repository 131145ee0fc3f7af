package sandbox

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

// runWithCache runs a plugin as a new process would, and reports whether that had to compile it.
func runWithCache(t *testing.T, dir string) (compiled bool) {
	t.Helper()
	s := New(Options{CacheDir: dir})
	defer s.Close()
	p := s.Program(Source{Sum: fmt.Sprintf("%x", sha256.Sum256(relay)), Read: func() ([]byte, error) {
		compiled = true
		return relay, nil
	}})
	if output, err := once(t.Context(), p, shout, "works"); err != nil || string(output) != "WORKS" {
		t.Errorf("got %q, %v", output, err)
	}
	return compiled
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestDamageToTheCacheIsRepaired(t *testing.T) {
	dir := t.TempDir()
	if !runWithCache(t, dir) || runWithCache(t, dir) {
		t.Fatal("the first run should compile, and the second not")
	}
	for _, path := range filesUnder(dir) {
		content, err := os.ReadFile(path)
		must(t, err)
		changed := append([]byte{}, content...)
		changed[min(25, len(changed)-1)] ^= 0x40
		for name, damage := range map[string]func() error{
			"changed":   func() error { return os.WriteFile(path, changed, 0o600) },
			"truncated": func() error { return os.Truncate(path, int64(len(content)/2)) },
			"removed":   func() error { return os.Remove(path) },
		} {
			must(t, damage())
			if !runWithCache(t, dir) || runWithCache(t, dir) {
				t.Errorf("with %s %s, exactly one run should compile", filepath.Base(path), name)
			}
		}
	}
}

// An entry from another processor is sound, but has its machine code under a name that wazero does not look for.
func TestAnOutlineIsNeverRun(t *testing.T) {
	dir := t.TempDir()
	runWithCache(t, dir)
	paths, _ := filepath.Glob(filepath.Join(dir, "*", "*", machineFolder, "*", "*"))
	must(t, os.Rename(paths[0], paths[0]+"0"))
	entry := filepath.Dir(filepath.Dir(filepath.Dir(paths[0])))
	sums, err := seal(entry)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(entry, sealFile), sums, 0o600))
	if !runWithCache(t, dir) {
		t.Error("the run did not compile")
	}
}

func TestRunsShareACache(t *testing.T) {
	dir := t.TempDir()
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() { runWithCache(t, dir) })
	}
	group.Wait()
	if runWithCache(t, dir) {
		t.Error("the runs left no usable entry")
	}
}

func TestUnusableCacheFoldersAreLeftAlone(t *testing.T) {
	shared, file := t.TempDir(), filepath.Join(t.TempDir(), "file")
	must(t, os.Chmod(shared, 0o777))
	must(t, os.WriteFile(file, nil, 0o600))
	for _, dir := range []string{shared, filepath.Join(shared, "below"), file, filepath.Join(file, "below")} {
		if runWithCache(t, dir); !runWithCache(t, dir) {
			t.Errorf("%s was used as a cache", dir)
		}
	}
	if entries, _ := os.ReadDir(shared); len(entries) > 0 {
		t.Errorf("a folder that anyone can write to now holds %v", entries)
	}
}

func TestOldEntriesArePruned(t *testing.T) {
	dir := t.TempDir()
	c, err := openCache(dir)
	must(t, err)
	ages := map[string]time.Duration{"old": 2 * keepUnused, "recent": 2 * keepDraft, draftPrefix + "old": 2 * keepDraft}
	for name, age := range ages {
		must(t, os.Mkdir(filepath.Join(c.dir, name), 0o700))
		must(t, os.Chtimes(filepath.Join(c.dir, name), time.Now(), time.Now().Add(-age)))
	}
	runWithCache(t, dir)
	for name := range ages {
		if _, err := os.Stat(filepath.Join(c.dir, name)); (err == nil) != (name == "recent") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestOurWazeroIsTested(t *testing.T) {
	if version, _ := wazeroBuild(); !wazeroIsTested() {
		t.Errorf("add %q to testedWazero, and keep it there if this package's tests then pass", version)
	}
}

func TestAnotherWazeroGetsItsPlainCache(t *testing.T) {
	defer func(tested []string) { testedWazero = tested }(testedWazero)
	testedWazero = nil
	dir := t.TempDir()
	runWithCache(t, dir)
	files := filesUnder(dir)
	if len(files) != 1 {
		t.Fatalf("want only wazero's own file, but found %v", files)
	}
	before, err := os.Stat(files[0])
	must(t, err)
	runWithCache(t, dir)
	if after, err := os.Stat(files[0]); err != nil || !os.SameFile(before, after) {
		t.Errorf("the second run did not keep the machine code: %v", err)
	}
	must(t, os.Truncate(files[0], before.Size()/2))
	runWithCache(t, dir)
	runWithCache(t, dir)
	if after, err := os.Stat(files[0]); err != nil || after.Size() != before.Size() {
		t.Errorf("damage was not repaired: %v", err)
	}
}
