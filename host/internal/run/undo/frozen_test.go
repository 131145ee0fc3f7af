package undo

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/host/internal/format/vault"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
	"github.com/playwarden/playwarden/host/internal/target/conn"
	"github.com/playwarden/playwarden/internal/testing/testtree"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// writeWhatTheRunLeft returns a directory that is as /tmp/frozen was after the recorded run.
func writeWhatTheRunLeft(t *testing.T) string {
	root := must(filepath.EvalSymlinks(t.TempDir()))
	must(0, os.Mkdir(root+"/kept", 0o700))
	must(0, os.Mkdir(root+"/made", 0o700))
	must(0, os.WriteFile(root+"/conf", []byte("new\n"), 0o600))
	must(0, os.WriteFile(root+"/made/password", []byte("frozen vault password\n"), 0o600))
	must(0, os.Chmod(root+"/made", 0o755))
	must(0, os.Chmod(root+"/made/password", 0o644))
	return root
}

// move makes a history's paths those under root, with the owner and the labels that a new file has there.
func move(h *History, root string, like *ops.Node) {
	for _, s := range h.steps {
		for _, e := range s.Entries {
			for _, node := range []*ops.Node{&e.Before, e.after} {
				node.Path = root + strings.TrimPrefix(node.Path, "/tmp/frozen")
				if node.Inode != 0 {
					node.UID, node.GID, node.Xattrs = like.UID, like.GID, like.Xattrs
				}
			}
		}
	}
}

// If this fails, mend the engine: neither the frozen files nor what it expects of them may change.
func TestFrozenLogsAreUndone(t *testing.T) {
	encrypted := &vault.Keyring{}
	encrypted.Add("", []byte("frozen vault password"))
	for name, keyring := range map[string]*vault.Keyring{"plain": nil, "encrypted": encrypted} {
		t.Run(name, func(t *testing.T) {
			root, path := writeWhatTheRunLeft(t), filepath.Join(t.TempDir(), "log")
			must(0, os.WriteFile(path, must(os.ReadFile("../../../../testdata/frozen/undo-v1/"+name+".undo")), 0o600))
			h := must(Read(path, keyring))
			defer h.Close()
			found := ops.Machine{}.Nodes(t.Context(), ops.Batch{}, &ops.NodeRequest{Probes: []ops.Probe{{Path: root + "/conf"}}}).Found
			move(h, root, &found[0].Node)

			pool := conn.NewPool(conn.Options{})
			defer pool.Close()
			u := &Undoer{History: h, Forks: 1, Selects: func(string) bool { return true }, Reach: func(way conn.Way) (*conn.Target, error) {
				return pool.Retrace(way, func(name string) (any, bool, error) { return root + "-scratch", name == "ansible_remote_tmp", nil })
			}}
			shown := u.DescribePreview(must(u.Preview(t.Context())))
			if !strings.Contains(shown, "Migrate (command)  [one]") || !strings.Contains(shown, "reload  [one]") {
				t.Errorf("the preview is\n%s", shown)
			}
			if outcome := DescribeOutcome(u.Restore(t.Context(), nil)); outcome != "7 paths restored.\n" {
				t.Error(outcome)
			}

			const then = 1_600_000_000e9
			got, uid, gid := testtree.Take(t, root), found[0].Node.UID, found[0].Node.GID
			link := testtree.Entry{Type: "link", Content: "file", Mode: got["gone/link"].Mode, UID: uid, GID: gid, Mtime: then}
			folder := testtree.Entry{Type: "directory", Mode: 0o755, UID: uid, GID: gid, Mtime: then}
			kept := folder
			kept.Mtime = got["kept"].Mtime // It is not a time that the log knows.
			for _, line := range testtree.Differences(got, testtree.Snapshot{
				".": got["."], "kept": kept, "gone": folder, "gone/link": link,
				"conf":      {Type: "file", Content: "old\n", Mode: 0o644, UID: uid, GID: gid, Mtime: then},
				"gone/file": {Type: "file", Content: "kept\n", Mode: 0o644, UID: uid, GID: gid, Mtime: then},
			}) {
				t.Error(line)
			}
		})
	}
}
