package journal

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

// decoder reads what an encoder wrote.
type decoder struct {
	*Journal
	// lacksPassword says that a text held a password that this run does not have.
	lacksPassword bool
	// inShared says that it reads a value record, which never refers to another.
	inShared bool
}

// Decode returns a stored value, or nil. A part that cannot be had is an error once it is used. If a password is what
// is missing, look may go and find it first.
func (j *Journal) Decode(stored Value, look func()) any {
	if stored == nil {
		return nil
	}
	d, tree := &decoder{Journal: j}, parseTree(stored)
	v := d.value(tree)
	if d.lacksPassword && look != nil {
		look()
		return d.value(tree)
	}
	return v
}

// parseTree returns what is not JSON as an empty array, which no value is.
func parseTree(stored Value) (tree any) {
	reader := json.NewDecoder(bytes.NewReader(stored))
	reader.UseNumber()
	if reader.Decode(&tree) != nil {
		return []any{}
	}
	return tree
}

// natural returns the integer in a tree, or -1.
func natural(tree any) int {
	digits, _ := tree.(json.Number)
	n, err := strconv.Atoi(string(digits))
	if err != nil {
		return -1
	}
	return n
}

func lost(why string) any {
	return &value.Undefined{Broken: errors.New("this value was not kept for the resumed run: " + why)}
}

func unreadable() any { return lost("the journal's record of it cannot be read") }

func (d *decoder) value(tree any) any {
	switch tree := tree.(type) {
	case nil, bool, string:
		return tree
	case json.Number:
		if n, err := strconv.Atoi(string(tree)); err == nil {
			return n
		}
	case []any:
		if len(tree) == 0 {
			break
		}
		if len(tree) == 2 && tree[0] == "value" {
			return d.shared(natural(tree[1]))
		}
		parts := make([]any, len(tree)-1)
		for i := range parts {
			parts[i] = d.value(tree[i+1])
		}
		return d.tagged(tree[0], parts)
	}
	return unreadable()
}

func (d *decoder) tagged(name any, parts []any) any {
	switch name {
	case "list":
		return value.NewList(parts...)
	case "tuple":
		return value.Tuple(parts)
	case "map":
		for i := 0; i < len(parts); i += 2 {
			if missing, ok := parts[i].(*value.Undefined); ok {
				return missing
			}
		}
		return value.MapOf(parts...)
	case "omit":
		return value.Omit
	case "folder":
		return d.Base
	}
	texts := make([]string, max(len(parts), 2))
	for i, part := range parts {
		if missing, ok := part.(*value.Undefined); ok {
			return missing
		}
		texts[i] = value.Str(part)
	}
	v, err := d.scalar(name, texts)
	if err != nil {
		return unreadable()
	}
	return v
}

func (d *decoder) scalar(name any, texts []string) (any, error) {
	switch name {
	case "int":
		if n, ok := new(big.Int).SetString(texts[0], 10); ok {
			return value.Shrink(n), nil
		}
	case "float":
		return strconv.ParseFloat(texts[0], 64)
	case "bytes":
		return value.Bytes(texts[0]), nil
	case "base64":
		data, err := base64.StdEncoding.DecodeString(texts[0])
		return string(data), err
	case "time":
		t, err := time.ParseInLocation(time.RFC3339Nano, texts[0], time.UTC)
		return value.Time{Time: t, DateOnly: texts[1] == "True", Zoned: texts[len(texts)-1] == "True"}, err
	case "duration":
		n, err := strconv.ParseInt(texts[0], 10, 64)
		return value.Duration(n), err
	case "decrypted":
		return value.Vaulted{Text: texts[0], Ciphertext: texts[1]}.Sealed(), nil
	case "joined":
		return strings.Join(texts, ""), nil
	case "password":
		if password, ok := d.passwordFor(texts[0]); ok {
			return password, nil
		}
		d.lacksPassword = true
		return lost("it held a connection or become password, which this run does not have"), nil
	case "lost":
		return lost(texts[0]), nil
	}
	return nil, errSenseless
}
