package pyplugin

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestReadNames(t *testing.T) {
	const head = "class FilterModule(object):\n    def filters(self) -> dict[str, object]:\n        "
	for _, c := range []struct {
		text, names string
		certain     bool
	}{
		{"def helper(): pass", "", true},
		{head + `return {"a": a, 'b': lambda x: {'inner': x}}`, "a b", true},
		{head + "'''Doc: {'no': 1}'''\n        # 'nor': this\n        return {\n 'a': partial(f, 1, 2),  # }\n u'b': b,\n }\n", "a b", true},
		{head + "return dict(a=a, b=f(c=1))", "a b", true},
		{head + "found = {'a': a}\n        return found\n", "a", true},
		{head + "return {}", "", true},
		{head + "found = {'a': a}\n        found['b'] = b\n        return found\n", "a b filters", false},
		{head + "return {'a': a, **more}", "a filters", false},
		{head + "return {'a': a} | more", "a filters", false},
		{head + "return {name: f for name in names}", "filters", false},
		{head + "return {'a' + x: f}", "filters", false},
		{head + "return dict(more, a=a)", "filters", false},
		{head + "return {'a': (", "a filters", false},
		{"class FilterModule:\n    def filters(", "filters", false},
		{"from elsewhere import FilterModule", "", false},
	} {
		names, certain := readNames(Filter, c.text)
		if got := strings.Join(slices.Sorted(maps.Keys(names)), " "); got != c.names || certain != c.certain {
			t.Errorf("%s\ngot %q, certain: %v", c.text, got, certain)
		}
	}
}
