package yaml

import (
	"encoding/json"
	"strings"
	"unicode/utf8"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/internal/yamltext"
)

func isJSON(text string) bool {
	text = strings.TrimLeft(text, " \t\r\n")
	return text != "" && !strings.HasPrefix(text, "--") && text[0] != '#' && json.Valid([]byte(text))
}

// jsonReader walks a text that is known to be valid JSON. Unlike value.ParseJSON it keeps positions and trust.
type jsonReader struct {
	*builder
	rest string
	here diag.Pos
}

func (b *builder) readJSON(text string) (any, error) {
	r := &jsonReader{builder: b, rest: text, here: diag.Pos{File: b.file, Line: 1, Col: 1}}
	return r.value(b.Trusted, 0)
}

// next skips to the next token and returns its position.
func (r *jsonReader) next() diag.Pos {
	for strings.IndexByte(" \t\r\n,:", r.rest[0]) >= 0 {
		if r.take(1) == "\n" {
			r.here.Line, r.here.Col = r.here.Line+1, 1
		}
	}
	return r.here
}

func (r *jsonReader) take(size int) string {
	token := r.rest[:size]
	r.rest = r.rest[size:]
	r.here.Col += int32(utf8.RuneCountInString(token))
	return token
}

// closes takes the next token if it ends a container.
func (r *jsonReader) closes() bool {
	r.next()
	return (r.rest[0] == '}' || r.rest[0] == ']') && r.take(1) != ""
}

func (r *jsonReader) value(trusted bool, depth int) (any, error) {
	pos := r.next()
	if err := r.reach(depth, pos); err != nil {
		return nil, err
	}
	switch r.rest[0] {
	case '{':
		return r.object(trusted, depth+1)
	case '[':
		return r.array(trusted, depth+1)
	case '"':
		text, err := r.string()
		return r.text(text, pos, trusted), err
	}
	size := strings.IndexAny(r.rest, " \t\r\n,]}")
	if size < 0 {
		size = len(r.rest)
	}
	token := r.take(size)
	convert := scalarTypes[yamltext.ImplicitTag(token)]
	if convert == nil {
		convert = parseFloat
	}
	v, _ := convert(token) // every JSON literal is valid as its type
	return v, nil
}

func (r *jsonReader) string() (string, error) {
	end, escaped := 1, false
	for ; r.rest[end] != '"'; end++ {
		if r.rest[end] == '\\' {
			end, escaped = end+1, true
		}
	}
	token := r.take(end + 1)
	if !escaped {
		return token[1:end], nil
	}
	err := json.Unmarshal([]byte(token), &token)
	return token, err
}

func (r *jsonReader) array(trusted bool, depth int) (any, error) {
	list := value.NewList()
	for r.take(1); !r.closes(); {
		pos := r.here
		item, err := r.value(trusted, depth)
		if err != nil {
			return nil, err
		}
		list.AppendAt(item, pos)
	}
	return list, nil
}

// The keys of the objects that stand for !unsafe and !vault in JSON.
const (
	unsafeKey = "__ansible_unsafe"
	vaultKey  = "__ansible_vault"
)

func (r *jsonReader) object(trusted bool, depth int) (any, error) {
	m := value.NewMap(0)
	for r.take(1); !r.closes(); {
		keyPos := r.here
		key, err := r.string()
		if err != nil {
			return nil, err
		}
		valuePos := r.next()
		v, err := r.value(trusted && key != unsafeKey && key != vaultKey, depth)
		if err != nil {
			return nil, err
		}
		m.SetAt(key, v, keyPos, valuePos)
	}
	if text, ok := m.Value(unsafeKey).(string); ok {
		return text, nil
	}
	if ciphertext, ok := m.Value(vaultKey).(string); ok {
		return r.encrypted(ciphertext, m.ValuePos(vaultKey)), nil
	}
	return m, nil
}
