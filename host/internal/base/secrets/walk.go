package secrets

import "github.com/playwarden/playwarden/host/internal/base/value"

// deepest bounds the nesting that is searched.
const deepest = 1000

// walk visits v and all that it holds, each with its key if it has one.
func walk(v any, visit func(key string, v any)) { walkFrom("", v, 0, visit) }

func walkFrom(key string, v any, depth int, visit func(key string, v any)) {
	visit(key, v)
	if depth > deepest {
		return
	}
	items, _ := value.Seq(v)
	for _, item := range items {
		walkFrom("", item, depth+1, visit)
	}
	m, _ := v.(*value.Map)
	for key, item := range m.All() {
		name, _ := key.(string)
		walkFrom(name, item, depth+1, visit)
	}
}
