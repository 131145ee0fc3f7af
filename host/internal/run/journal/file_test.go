package journal

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/secrets"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/vault"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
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
			want := whole.records[:max(0, bytes.Count(data[:size], []byte("\n"))-1)]
			if err != nil || !slices.EqualFunc(got.records, want, bytes.Equal) {
				t.Fatalf("at %d bytes: %d records and %v, want %d", size, len(got.records), err, len(want))
			}
		}
		for count := range whole.records {
			if _, err := readHistory(whole.records[:count]); err != nil {
				t.Fatalf("%d records: %v", count, err)
			}
		}
	})
}

func TestATornLineIsWrittenOver(t *testing.T) {
	forEachKind(t, func(t *testing.T, data []byte, keyring *vault.Keyring) {
		path := filepath.Join(t.TempDir(), "journal")
		must(0, os.WriteFile(path, data[:len(firstLines(data, 3))-2], 0o640))
		f := must(openFile(path, keyring, false))
		must(0, f.append([]byte("{}")))
		must(0, f.close())
		got := must(parse(must(os.ReadFile(path)), keyring))
		if len(got.records) != 2 || string(got.records[1]) != "{}" || must(os.Stat(path)).Mode() != 0o600 {
			t.Errorf("the records are %q, and the mode %v", got.records, must(os.Stat(path)).Mode())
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
	if _, err := parse([]byte(magic+" 2 plain\n"), nil); err == nil || !strings.Contains(err.Error(), `version "2"`) {
		t.Errorf("a later version gives %v", err)
	}
}

func TestEachVaultPasswordIsNeeded(t *testing.T) {
	_, header, err := newFraming(keyringOf("dev", "prod"))
	must(0, err)
	must(parse(header, keyringOf("prod", "dev")))
	if _, err := parse(header, keyringOf("dev")); err == nil {
		t.Error("one of two passwords opens the journal")
	}
}

func TestValuesComeBackAsTheyWere(t *testing.T) {
	j := &Journal{history: &history{salt: "salt"}, Options: Options{Secrets: &secrets.Set{}}}
	j.Secrets.AddPassword("swordfish")
	zoned := time.Date(2001, 2, 3, 4, 5, 6, 7000, time.FixedZone("", 7200))
	for _, v := range []any{
		nil, true, -3, new(big.Int).Lsh(big.NewInt(1), 80), 1.0, math.Inf(-1), "", "{{ 1 }} \x00\"\\<é\n", "\xff{{", value.Bytes("\xfe"),
		value.Time{Time: zoned, Zoned: true}, value.Time{Time: zoned.UTC(), DateOnly: true}, value.Duration(time.Hour), value.Omit,
		value.NewList(), value.NewList("list", value.Tuple{"map"}), value.MapOf("b", 1, 2, nil, value.Tuple{1}, "a swordfish, swordfish"),
	} {
		stored := j.Encode(v)
		got := j.Decode(stored, nil)
		if fmt.Sprintf("%T %s", got, value.Repr(got)) != fmt.Sprintf("%T %s", v, value.Repr(v)) || bytes.Contains(stored, []byte("swordfish")) {
			t.Errorf("%s is stored as %s, and comes back as %s", value.Repr(v), stored, value.Repr(got))
		}
	}
	kept := j.Encode(value.Vaulted{Text: "text", Ciphertext: "sealed"}.Sealed())
	if sealed, ok := j.Decode(kept, nil).(*value.Encrypted); !ok || sealed.Ciphertext != "sealed" || !value.Equal(sealed, "text") {
		t.Error("a text from a vault lost its mark")
	}
	if got := j.Decode(j.Encode(value.Trust("{{ 1 }}", diag.Pos{})), nil); value.FindUndefined(got) == nil {
		t.Errorf("a template came back as %#v", got)
	}
	stored := j.Encode("a swordfish")
	if j.Secrets = (&secrets.Set{}); value.FindUndefined(j.Decode(stored, func() { j.Secrets.AddPassword("another") })) == nil {
		t.Error("a text came back without its password")
	}
}
