package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// systemTest has a system cache below a folder that stands for "/", with the test's user standing for root.
type systemTest struct {
	*testing.T
	system systemCache
	read   bool
}

func newSystemTest(t *testing.T) *systemTest {
	top, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	must(t, os.Chmod(top, 0o755))
	return &systemTest{T: t, system: systemCache{dir: filepath.Join(top, "var", "cache", "playwarden"), owner: os.Geteuid(), top: top}}
}

func (t *systemTest) sandbox() *Sandbox {
	s := New(Options{CacheDir: t.TempDir()})
	s.system, t.read = t.system, false
	t.Cleanup(s.Close)
	return s
}

func (t *systemTest) source(sum string) Source {
	return Source{Sum: sum, trusted: true, Read: func() ([]byte, error) {
		t.read = true
		return relay, nil
	}}
}

// fill returns the folder of the one entry that it leaves.
func (t *systemTest) fill(sum string) string {
	dir, err := t.sandbox().FillSystem(t.Context(), []Source{t.source(sum)})
	must(t.T, err)
	entries, _ := filepath.Glob(filepath.Join(dir, "*"))
	if len(entries) != 1 {
		t.Fatalf("the cache holds %v", entries)
	}
	return entries[0]
}

// compiles runs a program as a user with an empty cache would.
func (t *systemTest) compiles(sum string) bool {
	output, err := once(t.Context(), t.sandbox().Program(t.source(sum)), shout, "works")
	if err != nil || string(output) != "WORKS" {
		t.Errorf("got %q, %v", output, err)
	}
	return t.read
}

func TestTheSystemCacheIsReadOnlyIfRootAloneCanWriteIt(t *testing.T) {
	s := newSystemTest(t)
	s.fill("old build")
	s.fill("sum")
	if s.fill("sum"); s.read {
		t.Error("a full cache was filled again")
	}
	must(t, filepath.Walk(s.system.top, func(path string, info fs.FileInfo, err error) error {
		must(t, err)
		if info.Mode()&0o004 == 0 || info.IsDir() && info.Mode()&0o001 == 0 {
			t.Errorf("other users cannot read %s", path)
		}
		for _, loose := range []fs.FileMode{0o020, 0o002, 0o002 | fs.ModeSticky} {
			must(t, os.Chmod(path, info.Mode()|loose))
			if !s.compiles("sum") {
				t.Errorf("it was used although %s has the mode %s", path, info.Mode()|loose)
			}
		}
		return os.Chmod(path, info.Mode())
	}))
	if s.compiles("sum") {
		t.Error("a sound cache was not used")
	}
	s.system.owner++
	if !s.compiles("sum") {
		t.Error("another user's cache was used")
	}
	if _, err := s.sandbox().FillSystem(t.Context(), nil); err == nil || !strings.Contains(err.Error(), "only root") {
		t.Errorf("filling it as another user gave %v", err)
	}
}

func TestUnfitSystemEntriesArePassedOverAndFilledAgain(t *testing.T) {
	for name, spoil := range map[string]func(entry, machineCode string){
		"for another processor": func(entry, machineCode string) {
			must(t, os.Rename(machineCode, machineCode+"0"))
			sums, err := seal(entry)
			must(t, err)
			must(t, os.WriteFile(filepath.Join(entry, sealFile), sums, 0o644))
		},
		"a link": func(_, machineCode string) {
			elsewhere := filepath.Join(t.TempDir(), "code")
			must(t, os.Rename(machineCode, elsewhere))
			must(t, os.Symlink(elsewhere, machineCode))
		},
		"damaged": func(_, machineCode string) { must(t, os.Truncate(machineCode, 40)) },
	} {
		s := newSystemTest(t)
		entry := s.fill("sum")
		spoil(entry, filesUnder(filepath.Join(entry, machineFolder))[0])
		if !s.compiles("sum") {
			t.Errorf("an entry that is %s was used", name)
		}
		if s.fill("sum"); s.compiles("sum") {
			t.Errorf("an entry that is %s was not replaced", name)
		}
	}
}
