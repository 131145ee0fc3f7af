package ops

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/playwarden/playwarden/abi"
)

func TestOnlyCheapAndHarmlessOperationsRunAhead(t *testing.T) {
	dir := t.TempDir()
	for name, size := range map[string]int{"small": 1, "large": aheadBytes + 1, "half": aheadBytes/2 + 1} {
		if err := os.WriteFile(filepath.Join(dir, name), make([]byte, size), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600); err != nil {
		t.Fatal(err)
	}
	read := func(name string) abi.Op { return abi.Op{Read: &abi.Read{Path: name}} }
	cases := []struct {
		op   abi.Op
		want abi.Code
	}{
		{read("missing"), abi.CodeNotFound}, // The batch's own, whose failure skips none of the others.
		{read("missing"), abi.CodeNotFound},
		{read("large"), abi.CodeSkipped},
		{read("pipe"), abi.CodeSkipped},
		{abi.Op{Remove: &abi.Remove{Path: "small"}}, abi.CodeSkipped},
		{abi.Op{Exec: &abi.Exec{Argv: []string{"rm", "small"}}}, abi.CodeSkipped},
		{read("half"), ""},
		{read("half"), abi.CodeSkipped},
		{read("small"), ""},
	}
	batch := Batch{Dir: dir, Ahead: &Ahead{Count: len(cases) - 1, Patience: time.Minute}}
	for _, c := range cases {
		batch.Ops = append(batch.Ops, c.op)
	}
	for i, reply := range (Machine{}).Run(t.Context(), batch) {
		var got abi.Code
		if reply.Error != nil {
			got = reply.Error.Code
		}
		if got != cases[i].want {
			t.Errorf("operation %d gives %q, want %q", i, got, cases[i].want)
		}
	}
}

func TestASlowOperationAheadIsGivenUp(t *testing.T) {
	slow := abi.Op{Exec: &abi.Exec{Argv: []string{"sleep", "600"}, Looks: true}}
	batch := Batch{Ops: []abi.Op{{Ping: &abi.Ping{}}, slow}, Ahead: &Ahead{Count: 1, Patience: 50 * time.Millisecond}}
	replies := Machine{}.Run(t.Context(), batch)
	if replies[0].Error != nil || replies[1].Error == nil || replies[1].Error.Code != abi.CodeSkipped {
		t.Errorf("the replies are %+v", replies)
	}
}
