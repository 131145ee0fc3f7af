package atomicfile

import (
	"errors"
	"os"
	"testing"
)

func TestWriteKeepsLinkAndMode(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(Write("file", []byte("old"), 0o640), os.Symlink("file", "link"), Write("link", []byte("new"), 0o600)); err != nil {
		t.Fatal(err)
	}
	content, errRead := os.ReadFile("file")
	info, errStat := os.Stat("file")
	entries, errList := os.ReadDir(".")
	if err := errors.Join(errRead, errStat, errList); err != nil {
		t.Fatal(err)
	}
	if string(content) != "new" || info.Mode().Perm() != 0o640 || len(entries) != 2 {
		t.Errorf("the file holds %q with the mode %v, among %v", content, info.Mode(), entries)
	}
}
