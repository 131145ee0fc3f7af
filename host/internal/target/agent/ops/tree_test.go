package ops

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/playwarden/playwarden/abi"
)

// For any user but root, the first mode closes each folder, and the second must open it before it can go on.
func TestATreeIsClosedAndOpenedAgain(t *testing.T) {
	dir := t.TempDir()
	deepest := filepath.Join(dir, "a", "b", "c")
	if err := os.MkdirAll(deepest, 0o700); err != nil {
		t.Fatal(err)
	}
	for _, mode := range []string{"0", "0700", "0600", "0750"} {
		if reply := replyTo(t, abi.Op{ChangeTree: &abi.ChangeTree{Path: dir, Mode: mode}}); reply.Error != nil || reply.Count != 3 {
			t.Fatalf("%s has changed %d folders: %v", mode, reply.Count, reply.Error)
		}
	}
	if err := os.Symlink("..", filepath.Join(deepest, "loop")); err != nil {
		t.Fatal(err)
	}
	reply := replyTo(t, abi.Op{ChangeTree: &abi.ChangeTree{Path: dir, Follow: true, Mtime: new(int64(7e9))}})
	if info, err := os.Stat(deepest); reply.Error != nil || err != nil || info.ModTime().Unix() != 7 || info.Mode().Perm() != 0o750 {
		t.Errorf("the folder is %v: %v, %v", info, reply.Error, err)
	}
}

func TestANarrowedGrantChangesNoTreeAtOnce(t *testing.T) {
	dir := t.TempDir()
	reply := replyTo(t, abi.Op{ChangeTree: &abi.ChangeTree{Path: dir, Follow: true, Mode: "u+s"}}, Scope{Write: []string{dir}})
	if reply.Error == nil || reply.Error.Code != abi.CodeUnknown {
		t.Errorf("it gives %v", reply.Error)
	}
}
