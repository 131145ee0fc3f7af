package yaml

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/internal/yamltext"
)

// Flow says which collections are written in brackets. It is PyYAML's default_flow_style.
type Flow int

// The choices of Flow.
const (
	// FlowLeaves is for those that hold only scalars, as to_yaml does.
	FlowLeaves Flow = iota
	// FlowNever is what to_nice_yaml does.
	FlowNever
	FlowAlways
)

// DumpOptions are those of PyYAML's dump.
type DumpOptions struct {
	// Indent is from 2 to 9, and defaults to 2. Width defaults to 80; a negative one means no limit.
	Indent, Width int
	Flow          Flow
	// Style is default_style: one of ' " | >, or zero.
	Style                                       byte
	SortKeys, ExplicitStart, ExplicitEnd, ASCII bool
	// Canonical gives every node its tag and a line of its own, whatever Flow and Style say.
	Canonical bool
	// MarkUnsafe tags each plain string that holds Jinja markup, so that it does not come back as a template.
	MarkUnsafe bool
}

// Dump returns v as PyYAML writes it, except that a value that occurs twice is written twice and gets no anchor.
// A *value.Template is written as its text, and a *value.Encrypted or a value.Vaulted as a !vault.
// A *value.Undefined is returned as the error.
func Dump(v any, o DumpOptions) (string, error) {
	root, err := o.node(v, 0)
	if err != nil {
		return "", err
	}
	emit := yamltext.Emit
	if o.Canonical {
		emit = yamltext.EmitCanonical
	}
	return emit(root, yamltext.Layout{
		Indent: o.Indent, Width: o.Width, ExplicitStart: o.ExplicitStart, ExplicitEnd: o.ExplicitEnd, ASCII: o.ASCII,
	}), nil
}

func (o DumpOptions) node(v any, depth int) (yamltext.Node, error) {
	if depth > maxDepth {
		return yamltext.Node{}, errors.New("the value is nested too deeply to be written as YAML")
	}
	switch v.(type) {
	case *value.Map, value.Mapping:
		m, _ := value.AsMap(v)
		return o.collection(yamltext.Mapping, o.entries(m), depth)
	case *value.List, value.Tuple, value.Iterable:
		items, _ := value.Iterate(v)
		return o.collection(yamltext.Sequence, items, depth)
	}
	n, err := scalarNode(v)
	if text, plain := v.(string); plain && o.MarkUnsafe && value.HasMarkup(text) {
		n.Tag, n.Style = "!unsafe", '"'
	}
	n.Style = cmp.Or(n.Style, o.Style)
	return n, err
}

// entries returns keys and values in turn. Keys that cannot be compared keep their order.
func (o DumpOptions) entries(m *value.Map) []any {
	keys := m.Keys()
	if o.SortKeys {
		var failed error
		slices.SortStableFunc(keys, func(a, b any) int {
			order, err := value.Compare(a, b)
			failed = cmp.Or(failed, err)
			return order
		})
		if failed != nil {
			keys = m.Keys()
		}
	}
	entries := make([]any, 0, 2*len(keys))
	for _, key := range keys {
		v, _ := m.GetKey(key)
		entries = append(entries, key, v)
	}
	return entries
}

func (o DumpOptions) collection(kind yamltext.Kind, items []any, depth int) (n yamltext.Node, err error) {
	n = yamltext.Node{Kind: kind, Flow: o.Flow != FlowNever, Items: make([]yamltext.Node, len(items))}
	for i, item := range items {
		if n.Items[i], err = o.node(item, depth+1); err != nil {
			return n, err
		}
		if o.Flow == FlowLeaves && (n.Items[i].Kind != yamltext.Scalar || n.Items[i].Style != 0) {
			n.Flow = false
		}
	}
	return n, nil
}

func scalarNode(v any) (yamltext.Node, error) {
	if opened, ok := v.(value.Vaulted); ok {
		v = opened.Sealed()
	}
	switch x := v.(type) {
	case nil:
		return yamltext.Node{Tag: "!!null", Text: "null"}, nil
	case string, value.Markup, *value.Template:
		return yamltext.Node{Text: value.Str(v)}, nil
	case bool:
		return yamltext.Node{Tag: "!!bool", Text: strings.ToLower(value.Str(v))}, nil
	case int, *big.Int:
		return yamltext.Node{Tag: "!!int", Text: value.Str(v)}, nil
	case float64:
		return yamltext.Float(value.Str(v)), nil
	case value.Time:
		return yamltext.Node{Tag: "!!timestamp", Text: x.ISOFormat(" ")}, nil
	case value.Bytes:
		const bytesPerLine = 57
		var lines []byte
		for chunk := range slices.Chunk([]byte(x), bytesPerLine) {
			lines = append(base64.StdEncoding.AppendEncode(lines, chunk), '\n')
		}
		return yamltext.Node{Tag: "!!binary", Text: string(lines), Style: '|'}, nil
	case *value.Encrypted:
		return yamltext.Node{Tag: "!vault", Text: x.Ciphertext, Style: '|'}, nil
	case *value.Undefined:
		return yamltext.Node{}, x
	}
	return yamltext.Node{}, fmt.Errorf("a value of the type %s cannot be written as YAML", value.TypeName(v))
}
