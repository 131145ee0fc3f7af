package yaml

import (
	"slices"
	"strconv"
	"sync"

	goyaml "gopkg.in/yaml.v3"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/internal/yamltext"
)

const (
	// maxDepth bounds nesting, aliases included, so that code that walks a value cannot run out of stack.
	maxDepth = 500
	// aliasBudget bounds the values that aliases add. They are shared, but whatever walks them pays for each.
	// A scalar counts once more for every textPerValue bytes.
	aliasBudget  = 5_000_000
	textPerValue = 64
)

// builder makes values of one text's nodes.
type builder struct {
	Options
	file    *diag.File
	anchors map[anchorKey]*anchored
	// size counts the values so far, as if aliases were copies, and aliased is the part of it that they gave.
	size, aliased  int
	depth, deepest int
}

type anchorKey struct {
	node    *goyaml.Node
	trusted bool
}

type anchored struct {
	value        any
	size, height int
	done         bool
}

func (b *builder) pos(node *goyaml.Node) diag.Pos {
	return diag.Pos{File: b.file, Line: int32(node.Line), Col: int32(node.Column)}
}

// quoted returns a piece of the text for a message.
func (b *builder) quoted(text string) string {
	if b.HideSource {
		return "(hidden)"
	}
	return strconv.Quote(text)
}

func (b *builder) reach(depth int, pos diag.Pos) error {
	if b.deepest = max(b.deepest, depth); depth > maxDepth {
		return diag.Errorf(pos, "the data is nested more than %d levels deep", maxDepth)
	}
	return nil
}

func (b *builder) build(node *goyaml.Node, trusted bool) (any, error) {
	switch {
	case node.Kind == goyaml.AliasNode:
		return b.shared(node.Alias, b.pos(node), trusted)
	case node.Anchor != "":
		return b.shared(node, b.pos(node), trusted)
	}
	return b.construct(node, trusted)
}

// shared returns the one value of a node that has an anchor.
func (b *builder) shared(node *goyaml.Node, use diag.Pos, trusted bool) (any, error) {
	key := anchorKey{node, trusted}
	if a := b.anchors[key]; a != nil {
		if !a.done {
			return nil, diag.Errorf(use, "this alias is inside the value that it names")
		}
		b.size += a.size
		if b.aliased += a.size; b.aliased > aliasBudget {
			return nil, diag.Errorf(use, "aliases expand to more than %d values", aliasBudget)
		}
		return a.value, b.reach(b.depth+a.height, use)
	}
	if b.anchors == nil {
		b.anchors = map[anchorKey]*anchored{}
	}
	a, size, deepest := &anchored{}, b.size, b.deepest
	b.anchors[key], b.deepest = a, b.depth
	v, err := b.construct(node, trusted)
	*a = anchored{value: v, size: b.size - size, height: b.deepest - b.depth, done: true}
	b.deepest = max(b.deepest, deepest)
	return v, err
}

func (b *builder) construct(node *goyaml.Node, trusted bool) (any, error) {
	b.size += 1 + len(node.Value)/textPerValue
	tag := ""
	if node.Style&goyaml.TaggedStyle != 0 {
		tag = node.Tag
	}
	if tag == "!unsafe" {
		tag, trusted = "", false
	}
	if node.Kind == goyaml.ScalarNode {
		return b.scalar(node, tag, trusted)
	}
	b.depth++
	defer func() { b.depth-- }()
	if err := b.reach(b.depth, b.pos(node)); err != nil {
		return nil, err
	}
	switch isMap := node.Kind == goyaml.MappingNode; {
	case isMap && (tag == "" || tag == "!!map" || tag == "!!python/dict"):
		return b.mapping(node, trusted)
	case isMap && tag == "!!set":
		m, err := b.mapping(node, trusted)
		return value.NewSet(m.Keys()...), err
	case !isMap && (tag == "" || tag == "!!seq"):
		return b.list(node, trusted)
	case !isMap && (tag == "!!omap" || tag == "!!pairs"):
		return b.pairs(node, trusted)
	}
	return nil, b.badTag(node)
}

func (b *builder) badTag(node *goyaml.Node) error {
	return diag.Errorf(b.pos(node), "the tag %s is unknown, or does not fit this value", b.quoted(node.Tag)).
		WithHint("if the ! is part of the text, put quotes around the value")
}

func (b *builder) scalar(node *goyaml.Node, tag string, trusted bool) (any, error) {
	pos := b.pos(node)
	// Ansible reads the type of an !unsafe scalar from its text, even if that is in quotes.
	if node.Style == 0 || node.Tag == "!unsafe" {
		tag = yamltext.ImplicitTag(node.Value)
	}
	switch tag {
	case "", "!!str", "!!python/unicode":
		return b.text(node.Value, pos, trusted), nil
	case "!vault", "!vault-encrypted":
		return b.encrypted(node.Value, pos), nil
	}
	convert := scalarTypes[tag]
	if convert == nil {
		return nil, b.badTag(node)
	}
	v, ok := convert(node.Value)
	if !ok {
		return nil, diag.Errorf(pos, "%s is not a valid %s", b.quoted(node.Value), tag[len("!!"):]).
			WithHint("if it is text, put quotes around it")
	}
	return v, nil
}

func (b *builder) text(text string, pos diag.Pos, trusted bool) any {
	if !trusted {
		return text
	}
	v := value.Trust(text, pos)
	if _, plain := v.(string); plain && b.Note != nil {
		b.Note(text)
	}
	return v
}

func (b *builder) encrypted(ciphertext string, pos diag.Pos) *value.Encrypted {
	decrypt := b.Decrypt
	return &value.Encrypted{Ciphertext: ciphertext, Pos: pos, Open: sync.OnceValues(func() (string, error) {
		if decrypt == nil {
			return "", diag.Errorf(pos, "a vault value cannot be decrypted here")
		}
		plain, err := decrypt(ciphertext)
		if err != nil {
			return "", diag.At(pos, err)
		}
		return plain, nil
	})}
}

func (b *builder) list(node *goyaml.Node, trusted bool) (*value.List, error) {
	list := &value.List{Items: make([]any, 0, len(node.Content))}
	for _, child := range node.Content {
		item, err := b.build(child, trusted)
		if err != nil {
			return nil, err
		}
		list.AppendAt(item, b.pos(child))
	}
	return list, nil
}

// pairs reads a list of one-entry mappings as a list of pairs.
func (b *builder) pairs(node *goyaml.Node, trusted bool) (*value.List, error) {
	entries, err := b.list(node, trusted)
	if err != nil {
		return nil, err
	}
	pairs := value.NewList()
	for i, entry := range entries.Items {
		m, _ := entry.(*value.Map)
		if m.Len() != 1 {
			return nil, diag.Errorf(entries.Pos(i), "each item of %s must be a mapping with one key", node.Tag)
		}
		for key, v := range m.All() {
			pairs.AppendAt(value.NewList(key, v), entries.Pos(i))
		}
	}
	return pairs, nil
}

// mapping puts merged keys first, so that the mapping's own win wherever the << stands.
func (b *builder) mapping(node *goyaml.Node, trusted bool) (*value.Map, error) {
	own := value.NewMap(len(node.Content) / 2)
	var merged *value.Map
	for pair := range slices.Chunk(node.Content, 2) {
		v, err := b.build(pair[1], trusted)
		switch {
		case err != nil:
		case pair[0].Tag == "!!merge":
			merged = merged.Clone()
			err = merge(merged, v, b.pos(pair[1]))
		default:
			err = b.entry(own, pair[0], v, b.pos(pair[1]))
		}
		if err != nil {
			return nil, err
		}
	}
	if merged == nil {
		return own, nil
	}
	merged.Update(own)
	return merged, nil
}

func (b *builder) entry(m *value.Map, keyNode *goyaml.Node, v any, valuePos diag.Pos) error {
	key, err := b.build(keyNode, false)
	if err != nil {
		return err
	}
	pos := b.pos(keyNode)
	switch key.(type) {
	case *value.Map:
		pos.Col = max(pos.Col-1, 1)
		return diag.Errorf(pos, "invalid YAML: a mapping cannot be a key").WithHint(quoteTemplateHint)
	case *value.List, *value.Encrypted:
		return diag.Errorf(pos, "invalid YAML: a list or a vault value cannot be a key").WithHint("put quotes around the key")
	}
	size := m.Len()
	if m.SetAt(key, v, pos, valuePos); m.Len() > size || b.DuplicateKeys == "ignore" {
		return nil
	}
	if b.DuplicateKeys == "error" {
		return diag.Errorf(pos, "duplicate mapping key %s", b.quoted(value.Str(key))).WithHint("remove one of the two")
	}
	b.Warn.At(pos, "duplicate mapping key %s; only its last value is used", b.quoted(value.Str(key)))
	return nil
}

// merge adds what a << names. Of several mappings, the first wins.
func merge(into *value.Map, source any, pos diag.Pos) error {
	sources, ok := value.Seq(source)
	if !ok {
		sources = []any{source}
	}
	for _, item := range slices.Backward(sources) {
		m, ok := item.(*value.Map)
		if !ok {
			return diag.Errorf(pos, "<< takes a mapping or a list of mappings").WithHint("name one with an alias, as in <<: *defaults")
		}
		into.Update(m)
	}
	return nil
}
