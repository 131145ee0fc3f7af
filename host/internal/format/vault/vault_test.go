package vault

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/internal/testing/testfuzz"
)

// ansible-vault wrote this into both fixtures: 1.1 with the password "pw", and 1.2 with "other pw" and the salt "salty".
const plain = "greeting: hello\n"

func fixture(t *testing.T, version string) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/" + version + ".vault")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func keyring(passwords ...string) *Keyring {
	k := new(Keyring)
	for _, password := range passwords {
		k.Add("", []byte(password))
	}
	return k
}

func TestOpensWhatAnsibleWrote(t *testing.T) {
	k := keyring("wrong", "pw", "other pw")
	for _, version := range []string{"1.1", "1.2"} {
		data := fixture(t, version)
		asOnWindows := append([]byte("\ufeff"), bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))...)
		for _, form := range [][]byte{data, asOnWindows} {
			if got, err := k.Decrypt(form); string(got) != plain || !IsVault(form) {
				t.Errorf("%s: %q, %v", version, got, err)
			}
		}
	}
}

func TestWritesWhatAnsibleWrites(t *testing.T) {
	got, err := Encrypt([]byte(plain), []byte("other pw"), "prod", []byte("salty"))
	if want := fixture(t, "1.2"); !bytes.Equal(got, want) {
		t.Errorf("%v\n got %s\nwant %s", err, got, want)
	}
}

func TestLocked(t *testing.T) {
	strict := keyring("other pw")
	strict.MatchID = true
	for _, k := range []*Keyring{nil, keyring("wrong"), strict} {
		if _, err := k.Decrypt(fixture(t, "1.2")); !errors.Is(err, ErrLocked) {
			t.Errorf("got %v", err)
		}
	}
}

func TestDamageIsNoticed(t *testing.T) {
	k, text := keyring("pw"), strings.TrimSpace(string(fixture(t, "1.1")))
	damaged := []string{strings.ReplaceAll(text, "\n", " "), strings.Replace(text, "AES256", "AES", 1), text + "zz"}
	for size := range len(text) {
		damaged = append(damaged, text[:size])
	}
	for _, last := range []string{"30", "31"} {
		if !strings.HasSuffix(text, last) {
			damaged = append(damaged, text[:len(text)-2]+last)
		}
	}
	for _, data := range damaged {
		if got, err := k.Decrypt([]byte(data)); err == nil {
			t.Errorf("%q gave %q", data, got)
		}
	}
}

func FuzzDecrypt(f *testing.F) {
	const plain = "the plain text"
	for _, id := range []string{"", "prod"} {
		sealed, err := Encrypt([]byte(plain), []byte("pw"), id, []byte("salt"))
		if err != nil {
			f.Fatal(err)
		}
		testfuzz.Seed(f, string(sealed))
	}
	k := keyring("pw")
	f.Fuzz(func(t *testing.T, data []byte) {
		if got, err := k.Decrypt(data); err == nil && string(got) != plain {
			t.Errorf("%q opens as %q", data, got)
		}
	})
}
