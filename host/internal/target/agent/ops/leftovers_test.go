package ops

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/playwarden/playwarden/abi"
)

func TestLedgerDecidesWhatIsCleared(t *testing.T) {
	for name, c := range map[string]struct {
		after   func(*Ledger) error
		next    string
		cleared bool
	}{
		"an ended run":    {next: "second", cleared: true},
		"the same run":    {next: "first"},
		"a job may need":  {next: "second", after: func(l *Ledger) error { l.NoteJob(); return nil }},
		"another's notes": {next: "second", after: func(l *Ledger) error { return os.Chmod(l.own, 0o777) }},
		"a torn entry": {next: "second", cleared: true, after: func(l *Ledger) error {
			_, err := l.file.WriteString(entryTemporary + l.dir)
			return err
		}},
	} {
		dir := t.TempDir()
		temporary := func(run string) (*Ledger, string) {
			m := Machine{Scratch: func() (string, error) { return dir, nil }, Ledger: NewLedger(dir)}
			return m.Ledger, m.Run(t.Context(), Batch{Run: run, Ops: []abi.Op{{Temp: &abi.Temp{Scratch: true}}}})[0].Path
		}
		bystander := filepath.Join(dir, "agent")
		first, path := temporary("first")
		err := os.WriteFile(bystander, nil, 0o600)
		if c.after != nil && err == nil {
			err = c.after(first)
		}
		if err != nil {
			t.Fatal(err)
		}
		first.Close()
		second, _ := temporary(c.next)
		second.Close()
		if _, err := os.Stat(path); missing(err) != c.cleared {
			t.Errorf("%s: looking for the temporary file gave %v", name, err)
		}
		if _, err := os.Stat(bystander); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
