package yaml

import (
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// The keys of the objects that stand for !unsafe and !vault in JSON.
const (
	unsafeKey = "__ansible_unsafe"
	vaultKey  = "__ansible_vault"
)

// fromJSON gives parsed JSON the meaning that it has in a user's file: its strings may be templates, and some of its
// objects stand for tags. It changes v.
func (b *builder) fromJSON(v any, pos diag.Pos, depth int) (any, error) {
	if err := b.reach(depth, pos); err != nil {
		return nil, err
	}
	switch v := v.(type) {
	case string:
		return b.text(v, pos, b.Trusted), nil
	case *value.List:
		list := &value.List{Items: make([]any, 0, len(v.Items))}
		for i, item := range v.Items {
			item, err := b.fromJSON(item, v.Pos(i), depth+1)
			if err != nil {
				return nil, err
			}
			list.AppendAt(item, v.Pos(i))
		}
		return list, nil
	case *value.Map:
		return b.fromJSONObject(v, depth)
	}
	return v, nil
}

func (b *builder) fromJSONObject(m *value.Map, depth int) (any, error) {
	if text, ok := m.Value(unsafeKey).(string); ok {
		return text, nil
	}
	if ciphertext, ok := m.Value(vaultKey).(string); ok {
		return b.encrypted(ciphertext, m.ValuePos(vaultKey)), nil
	}
	for key, item := range m.All() {
		if key == unsafeKey || key == vaultKey { // whatever is under these is never a template
			continue
		}
		item, err := b.fromJSON(item, m.ValuePos(key), depth+1)
		if err != nil {
			return nil, err
		}
		m.Set(key, item)
	}
	return m, nil
}
