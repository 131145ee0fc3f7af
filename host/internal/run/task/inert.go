package task

import "github.com/playwarden/playwarden/host/internal/base/value"

// Inert returns a raw value with its templates as plain text.
func Inert(v any) any {
	if !value.IsRaw(v) {
		return v
	}
	switch v := v.(type) {
	case *value.List:
		items := value.NewList()
		for _, item := range v.Items {
			items.Append(Inert(item))
		}
		return items
	case *value.Map:
		entries := value.NewMap(v.Len())
		for key, item := range v.All() {
			entries.Set(key, Inert(item))
		}
		return entries
	}
	text, _ := value.Source(v)
	return text
}
