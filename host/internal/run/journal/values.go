package journal

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

// deepest bounds the nesting of a stored value.
const deepest = 1000

// encoder writes values as JSON. What JSON lacks is an array that starts with the name of its type.
type encoder struct {
	out []byte
	// base, if set, is the playbook's folder, which is left out of the paths that start with it.
	base string
	// passwords are left out of all texts.
	passwords   []string
	tag, redact func(string) string
	// digesting writes what users wrote too, and the keys of a mapping in sorted order.
	digesting bool
}

// Encode returns a final value as it is stored.
func (j *Journal) Encode(v any) Value {
	j.Secrets.AddVariablesIn(v)
	e := j.newEncoder("")
	e.value(v, 0)
	return e.out
}

// newEncoder returns an encoder that cuts out the passwords that are known by now.
func (j *Journal) newEncoder(base string) *encoder {
	return &encoder{base: base, passwords: j.Secrets.Passwords(), tag: j.tagOf, redact: j.Secrets.Redact}
}

// Digest returns a short text that is equal for equal values, in this journal.
func (j *Journal) Digest(v any) string {
	e := &encoder{base: j.Base, digesting: true}
	e.value(v, 0)
	sum := hmac.New(sha256.New, []byte(j.salt))
	sum.Write(e.out)
	return hex.EncodeToString(sum.Sum(nil)[:8])
}

func (e *encoder) value(v any, depth int) {
	if depth > deepest {
		e.tagged("lost", "it is nested too deeply")
		return
	}
	switch v := v.(type) {
	case nil:
		e.out = append(e.out, "null"...)
	case bool:
		e.out = strconv.AppendBool(e.out, v)
	case int:
		if digits := strconv.Itoa(v); len(digits) >= shortestInside && slices.Contains(e.passwords, digits) {
			e.sequence("int", []any{digits}, depth)
		} else {
			e.out = append(e.out, digits...)
		}
	case *big.Int:
		e.tagged("int", v.String())
	case float64:
		e.tagged("float", strconv.FormatFloat(v, 'g', -1, 64))
	case string:
		e.text(v)
	case *value.Encrypted:
		e.vaulted(v)
	case value.Bytes:
		e.sequence("bytes", []any{string(v)}, depth)
	case value.Time:
		e.sequence("time", []any{v.Format(time.RFC3339Nano), v.DateOnly, v.Zoned}, depth)
	case value.Duration:
		e.sequence("duration", []any{int(v)}, depth)
	case value.Omitted:
		e.tagged("omit")
	case *value.List:
		e.sequence("list", v.Items, depth)
	case value.Tuple:
		e.sequence("tuple", v, depth)
	case *value.Map, value.Mapping:
		m, _ := value.AsMap(v)
		e.mapping(m, depth)
	default:
		e.unstorable(v)
	}
}

// unstorable writes what never comes back. No template does, so that nothing in a journal is ever rendered.
func (e *encoder) unstorable(v any) {
	if template, ok := v.(*value.Template); ok && e.digesting {
		e.sequence("template", []any{template.Text}, 0)
	} else if sealed, ok := v.(*value.Encrypted); ok && e.digesting {
		e.tagged("vault", strings.Join(strings.Fields(sealed.Ciphertext), ""))
	} else {
		e.tagged("lost", "a journal cannot hold its type")
	}
}

func (e *encoder) tagged(name string, texts ...string) {
	e.out = appendQuoted(append(e.out, '['), name)
	for _, text := range texts {
		e.out = appendQuoted(append(e.out, ','), text)
	}
	e.out = append(e.out, ']')
}

func (e *encoder) sequence(name string, items []any, depth int) {
	e.out = appendQuoted(append(e.out, '['), name)
	for _, item := range items {
		e.out = append(e.out, ',')
		e.value(item, depth+1)
	}
	e.out = append(e.out, ']')
}

func (e *encoder) mapping(m *value.Map, depth int) {
	pairs := make([][]byte, 0, m.Len())
	e.out = append(e.out, `["map"`...)
	for key, item := range m.All() {
		start := len(e.out)
		e.key(key, depth)
		if e.value(item, depth+1); e.digesting {
			pairs, e.out = append(pairs, bytes.Clone(e.out[start:])), e.out[:start]
		}
	}
	slices.SortFunc(pairs, bytes.Compare)
	e.out = append(append(e.out, bytes.Join(pairs, nil)...), ']')
}

// key writes the key of a map's entry, with the commas around it.
func (e *encoder) key(key any, depth int) {
	if text, ok := value.Source(key); ok {
		key = text
	}
	e.out = append(e.out, ',')
	e.value(key, depth+1)
	e.out = append(e.out, ',')
}

// vaulted writes the text that a task took from a vault and stored, with that vault.
func (e *encoder) vaulted(v *value.Encrypted) {
	text, kept := value.Base(v).(string)
	switch {
	case !kept:
		e.unstorable(v)
	case e.digesting:
		e.text(text)
	default:
		e.sequence("decrypted", []any{text, v.Ciphertext}, 0)
	}
}

// text writes a text in pieces if it holds a password, or starts with the playbook's folder.
func (e *encoder) text(text string) {
	rest, local := strings.CutPrefix(text, e.base)
	if local = local && len(e.base) > 1 && (rest == "" || rest[0] == '/'); !local {
		rest = text
	}
	at, password := e.findPassword(rest)
	if !local && at < 0 {
		e.piece(text)
		return
	}
	if e.out = append(e.out, `["joined",`...); local {
		e.out = append(e.out, `["folder"],`...)
	}
	for ; at >= 0; at, password = firstPassword(rest, e.passwords) {
		e.piece(rest[:at])
		e.out = fmt.Appendf(e.out, `,["password",%q],`, e.tag(password))
		rest = rest[at+len(password):]
	}
	e.piece(rest)
	e.out = append(e.out, ']')
}

func (e *encoder) findPassword(text string) (at int, password string) {
	if len(e.passwords) == 0 || e.redact(text) == text { // one look for all of them
		return -1, ""
	}
	return firstPassword(text, e.passwords)
}

func (e *encoder) holdsPassword(text string) bool {
	at, _ := e.findPassword(text)
	return at >= 0
}

func (e *encoder) piece(text string) {
	if utf8.ValidString(text) {
		e.out = appendQuoted(e.out, text)
	} else {
		e.tagged("base64", base64.StdEncoding.EncodeToString([]byte(text)))
	}
}

// appendQuoted escapes only what JSON demands. Digests rest on that, so it must never change.
func appendQuoted(out []byte, text string) []byte {
	out = append(out, '"')
	for i := range len(text) {
		switch c := text[i]; {
		case c == '"' || c == '\\':
			out = append(out, '\\', c)
		case c == '\n':
			out = append(out, `\n`...)
		case c < ' ':
			out = fmt.Appendf(out, `\u%04x`, c)
		default:
			out = append(out, c)
		}
	}
	return append(out, '"')
}
