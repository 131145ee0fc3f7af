package pgpkey

import "testing"

const armored = `-----BEGIN PGP PUBLIC KEY BLOCK-----

mDMEay6I3xYJKwYBBAHaRw8BAQdAKOvR0hGIF0OSI6PvpEuJ2cM8aGgE5eK9KZc2
LHtxjIm0D2xhYkBleGFtcGxlLmNvbYiQBBMWCAA4FiEE9uXntvRpuXO8FU4kRXtg
eRTK4AEFAmsuiN8CGwMFCwkIBwIGFQoJCAsCBBYCAwECHgECF4AACgkQRXtgeRTK
4AEsAgD/d0YwYAE+tks5pXpVov3evjCFsAL25NjlVWf6Y/fvJZYA/Ars4HgKHTss
Fj4zUuAX8za8QdrHzoWjWAUWGAKoGR8B
=Pr1i
-----END PGP PUBLIC KEY BLOCK-----
`

func TestParse(t *testing.T) {
	want := Key{"F6E5E7B6F469B973BC154E24457B607914CAE001", "457B607914CAE001", true}
	if keys, err := Parse([]byte("A note.\n" + armored + armored)); err != nil || len(keys) != 2 || keys[1] != want {
		t.Fatalf("got %v, %v", keys, err)
	}
	packets, _ := Binary([]byte(armored))
	whole := 0
	for size := range len(packets) + 1 {
		if _, err := Parse(packets[:size]); err == nil {
			whole++
		}
	}
	if whole != 3 {
		t.Errorf("%d prefixes parse, want one for each of the 3 packets", whole)
	}
	for _, text := range []string{"<html>", armored[:100]} {
		if _, err := Parse([]byte(text)); err == nil {
			t.Errorf("%q was taken for a key", text)
		}
	}
}
