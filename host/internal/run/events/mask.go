package events

import (
	"fmt"
	"math"
	"math/big"
	"strings"
	"unicode"

	"github.com/playwarden/playwarden/host/internal/base/secrets"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
)

// audience is who reads a value. Strings are masked for all.
type audience int

const (
	// programs go by keys and compute with numbers, so those stay as they are.
	programs audience = iota
	// people do not see a key or a number that is a secret either.
	people
	audiences
)

// deepest bounds the nesting of a result.
const deepest = 400

func (s *Stream) serialise(v any, a audience) []byte {
	data, _ := value.AppendJSON(nil, s.mask(v, a), value.JSONOptions{}) // a masked value is always valid JSON
	return data
}

// mask returns a copy of v that holds no secrets, and only what JSON can hold.
func (s *Stream) mask(v any, a audience) any {
	// Whoever sets mask_vault wants no vaulted value in any output, and a PIN is one too.
	if config.MaskVault.Get(s.options.Config) {
		a = people
	}
	return (&masker{Set: s.secrets, audience: a}).value(v, 0)
}

type masker struct {
	*secrets.Set
	audience audience
	errors   int
}

func (k *masker) value(v any, depth int) any {
	if depth > deepest {
		return "<< nested too deeply >>"
	}
	switch x := v.(type) {
	case nil, bool:
		return v
	case string:
		return k.Redact(x)
	case int, *big.Int, float64:
		return k.number(v)
	case value.Bytes:
		return k.Redact(string(x))
	case value.Time:
		return x.ISOFormat("T")
	case *value.Encrypted:
		return secrets.Mask
	case *value.Undefined:
		k.errors++
		return k.Redact(fmt.Sprintf("<< error %d - %s >>", k.errors, x))
	case *value.Map, value.Mapping:
		m, _ := value.AsMap(v)
		return k.mapping(m, depth)
	case *value.List, value.Tuple, value.Iterable:
		items, _ := value.Iterate(v)
		if words, ok := k.RedactWords(items); ok {
			return value.Tuple(words)
		}
		out := make([]any, len(items))
		for i, item := range items {
			out[i] = k.value(item, depth+1)
		}
		return value.Tuple(out)
	}
	return k.Redact(value.Str(v))
}

func (k *masker) number(v any) any {
	text := value.Str(v)
	if f, ok := v.(float64); ok && (math.IsNaN(f) || math.IsInf(f, 0)) {
		return text
	}
	if k.audience == people && len(text) >= secrets.Shortest && k.Redact(text) == secrets.Mask {
		return secrets.Mask
	}
	return v
}

// mapping leaves the keys at the top alone, since callbacks go by them.
func (k *masker) mapping(m *value.Map, depth int) *value.Map {
	out := value.NewMap(m.Len())
	for key, item := range m.All() {
		name := value.Str(key)
		switch key.(type) {
		case nil, bool:
			literal, _ := value.AppendJSON(nil, key, value.JSONOptions{})
			name = string(literal)
		}
		if secrets.IsVariable(name) && value.Truth(item) {
			item = secrets.Mask
		}
		if k.audience == people && depth > 0 {
			name = k.key(name, out)
		}
		out.Set(name, k.value(item, depth+1))
	}
	return out
}

// key masks a key, and keeps it apart from those that a mapping has. A word is masked only if all of it is a secret:
// with the password "ansible", a hole in every fact's name would help nobody, and would give the password away.
func (k *masker) key(name string, siblings *value.Map) string {
	masked := k.Redact(name)
	isWord := !strings.ContainsFunc(name, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	switch {
	case masked == name || len(name) < secrets.Shortest || isWord && masked != secrets.Mask:
		return name
	case siblings.Has(masked):
		return fmt.Sprintf("%s (%d)", masked, siblings.Len()+1)
	}
	return masked
}
