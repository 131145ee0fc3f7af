package journal

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"testing"
	"time"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/secrets"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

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
