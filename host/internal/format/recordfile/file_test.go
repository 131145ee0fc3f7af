package recordfile

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/host/internal/format/vault"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var journal = &Kind{Magic: "playwarden-journal", Version: "1", Noun: "journal"}

func parse(data []byte, keyring *vault.Keyring) (records [][]byte, err error) {
	_, err = journal.Read(bytes.NewReader(data), keyring, func(record []byte, _ Position) error {
		records = append(records, record)
		return nil
	})
	return records, err
}

func keyringOf(passwords ...string) *vault.Keyring {
	keyring := &vault.Keyring{}
	for _, password := range passwords {
		keyring.Add("", []byte(password))
	}
	return keyring
}

// forEachKind runs a test on the frozen journals.
func forEachKind(t *testing.T, test func(t *testing.T, data []byte, keyring *vault.Keyring)) {
	for name, keyring := range map[string]*vault.Keyring{"plain": nil, "encrypted": keyringOf("frozen vault password")} {
		t.Run(name, func(t *testing.T) {
			test(t, must(os.ReadFile("../../../../testdata/frozen/journal-v1/"+name+".journal")), keyring)
		})
	}
}

func firstLines(data []byte, count int) []byte {
	return bytes.Join(slices.Collect(bytes.Lines(data))[:count], nil)
}

func TestATornJournalKeepsItsWholeLines(t *testing.T) {
	forEachKind(t, func(t *testing.T, data []byte, keyring *vault.Keyring) {
		whole := must(parse(data, keyring))
		for size := range len(firstLines(data, 20)) {
			got, err := parse(data[:size], keyring)
			want := whole[:max(0, bytes.Count(data[:size], []byte("\n"))-1)]
			if err != nil || !slices.EqualFunc(got, want, bytes.Equal) {
				t.Fatalf("at %d bytes: %d records and %v, want %d", size, len(got), err, len(want))
			}
		}
	})
}

func TestATornLineIsWrittenOver(t *testing.T) {
	forEachKind(t, func(t *testing.T, data []byte, keyring *vault.Keyring) {
		path := filepath.Join(t.TempDir(), "journal")
		must(0, os.WriteFile(path, data[:len(firstLines(data, 3))-2], 0o640))
		f := must(journal.Open(path, keyring, false, func([]byte, Position) error { return nil }))
		must(0, f.Append([]byte("{}")))
		must(0, f.Close())
		got := must(parse(must(os.ReadFile(path)), keyring))
		if len(got) != 2 || string(got[1]) != "{}" || must(os.Stat(path)).Mode() != 0o600 {
			t.Errorf("the records are %q, and the mode %v", got, must(os.Stat(path)).Mode())
		}
	})
}

func TestDamageIsRefused(t *testing.T) {
	forEachKind(t, func(t *testing.T, data []byte, keyring *vault.Keyring) {
		data = firstLines(data, 4)
		for at := range data {
			if keyring != nil && at < bytes.IndexByte(data, '\n') && at%8 != 0 {
				continue // each change there may cost a key derivation
			}
			changed := bytes.Clone(data)
			changed[at] ^= 1 << (at % 7)
			if _, err := parse(changed, keyring); err == nil {
				t.Fatalf("a change of byte %d went unnoticed", at)
			}
		}
		lines := slices.Collect(bytes.Lines(data))
		if _, err := parse(slices.Concat(lines[0], lines[1], lines[3]), keyring); err == nil || !strings.Contains(err.Error(), "line 3") {
			t.Errorf("a lost line gives %v", err)
		}
	})
	if _, err := parse([]byte(journal.Magic+" 2 plain\n"), nil); err == nil || !strings.Contains(err.Error(), `version "2"`) {
		t.Errorf("a later version gives %v", err)
	}
}

func TestEachVaultPasswordIsNeeded(t *testing.T) {
	_, header, err := journal.newFraming(keyringOf("dev", "prod"))
	must(0, err)
	must(parse(header, keyringOf("prod", "dev")))
	if _, err := parse(header, keyringOf("dev")); err == nil {
		t.Error("one of two passwords opens the journal")
	}
}

func TestARecordCanBeReadAgain(t *testing.T) {
	forEachKind(t, func(t *testing.T, data []byte, keyring *vault.Keyring) {
		path := filepath.Join(t.TempDir(), "journal")
		must(0, os.WriteFile(path, data, 0o600))
		var positions []Position
		f := must(journal.Open(path, keyring, false, func(_ []byte, at Position) error {
			positions = append(positions, at)
			return nil
		}))
		defer f.Close()
		for i, want := range slices.Backward(must(parse(data, keyring))) {
			if got := must(f.Reread(positions[i])); !bytes.Equal(got, want) {
				t.Fatalf("record %d is %q, want %q", i, got, want)
			}
		}
	})
}
