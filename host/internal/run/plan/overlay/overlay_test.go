package overlay_test

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/run/plan/overlay"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
	"github.com/playwarden/playwarden/internal/testing/testtree"
)

// lookOnly is a machine that fails the test if it is asked to change anything.
func lookOnly(t *testing.T, dir string) overlay.Send {
	return func(ctx context.Context, list []abi.Op) ([]abi.Reply, error) {
		for _, op := range list {
			if info := ops.Inspect(op); info.Effect != ops.Looks {
				t.Fatalf("the overlay has sent %s to the machine", info.Name)
			}
		}
		return ops.Machine{}.Run(ctx, ops.Batch{Ops: list, Dir: dir}), nil
	}
}

func randomOp(r *rand.Rand) abi.Op {
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	path := func() string {
		return pick("", "", "etc/", "srv/", "link/", "etc/srv/", "etc/../") + pick("etc", "srv", "link", "a.conf", "b.conf")
	}
	var attrs abi.Attrs
	if r.IntN(2) == 0 {
		attrs.Mode = &[]uint32{0o700, 0o755, 0o2775}[r.IntN(3)]
	}
	flag := r.IntN(2) == 0
	return []abi.Op{
		{Stat: &abi.Stat{Path: path(), Follow: flag, Checksum: "sha1", Resolve: true}},
		{Read: &abi.Read{Path: path(), Offset: int64(r.IntN(3))}},
		{Walk: &abi.Walk{Path: path(), Follow: flag, Depth: r.IntN(3), Checksum: "md5"}},
		{Glob: &abi.Glob{Pattern: pick("*/*.conf", "*", "etc/[a-l]*", "link/*/")}},
		{Write: &abi.Write{Path: path(), Data: []byte(pick("one", "another")), Attrs: attrs}},
		{Write: &abi.Write{Path: path(), From: path()}},
		{Mkdir: &abi.Mkdir{Path: path(), Parents: flag, Attrs: attrs}},
		{Link: &abi.Link{Path: path(), Target: pick("etc", "srv", "a.conf", "link", "etc/srv")}},
		{Link: &abi.Link{Path: path(), Target: path(), Hard: true}},
		{Change: &abi.Change{Path: path(), Follow: flag, Attrs: attrs}},
		{Rename: &abi.Rename{From: path(), To: path()}},
		{Remove: &abi.Remove{Path: path(), Recursive: flag}},
	}[r.IntN(12)]
}

// essence leaves out of a reply what differs between any two trees, and the words of its error.
func essence(t *testing.T, reply abi.Reply) string {
	t.Helper()
	strip := func(file abi.File) abi.File {
		if file.Type == abi.Directory {
			file.Size, file.Links = 0, 0
		}
		return abi.File{
			Path: file.Path, Type: file.Type, Mode: file.Mode, UID: file.UID, GID: file.GID, Size: file.Size, Links: file.Links,
			Target: file.Target, Real: file.Real, Access: file.Access, Checksum: file.Checksum,
		}
	}
	if reply.Error != nil {
		return "an error"
	}
	if reply.File != nil {
		reply.File = new(strip(*reply.File))
	}
	for i, file := range reply.Files {
		reply.Files[i] = strip(file)
	}
	encoded, err := json.Marshal(reply)
	if err != nil {
		t.Fatal(err)
	}
	return string(encoded)
}

// Each seed's operations go to an overlay, and then to the very tree that it lay over.
func TestOverlayAnswersAsTheMachineWould(t *testing.T) {
	for seed := range uint64(25) {
		base, err := filepath.EvalSymlinks(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		root := filepath.Join(base, "room/to/climb")
		testtree.WriteTree(t, root, testtree.Options{Seed: seed})
		store := &overlay.Store{}
		t.Cleanup(store.Close)
		o, r, machine := overlay.New(store), rand.New(rand.NewPCG(seed, 0)), lookOnly(t, root)
		list, answers := make([]abi.Op, 80), make([]string, 80)
		for i := range list {
			list[i] = randomOp(r)
			result, err := o.Do(t.Context(), overlay.Request{Ops: list[i : i+1], Look: machine, Pass: machine})
			if err != nil {
				t.Fatal(err)
			}
			answers[i] = essence(t, result.Replies[0])
		}
		for i, op := range list {
			reply := ops.Machine{}.Run(t.Context(), ops.Batch{Ops: []abi.Op{op}, Dir: root})[0]
			if want := essence(t, reply); answers[i] != want {
				asked, _ := json.Marshal(op)
				t.Errorf("seed %d, operation %d: %s\n got %s\nwant %s (%v)", seed, i, asked, answers[i], want, reply.Error)
				break
			}
		}
	}
}

func TestContentLeavesNoFileBehind(t *testing.T) {
	root, scratch := t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", scratch)
	store := &overlay.Store{}
	defer store.Close()
	machine, data := lookOnly(t, root), []byte(strings.Repeat("0123456789", 100_000))
	result, err := overlay.New(store).Do(t.Context(), overlay.Request{Look: machine, Pass: machine, Ops: []abi.Op{
		{Write: &abi.Write{Path: "large", Data: data}}, {Read: &abi.Read{Path: "large", Offset: 999_997}},
	}})
	if err != nil || string(result.Replies[1].Data) != "789" {
		t.Fatalf("got %q, %v", result.Replies[1].Data, err)
	}
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("%s is left", left[0].Name())
	}
}
