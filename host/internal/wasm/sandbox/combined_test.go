package sandbox

import (
	"slices"
	"strings"
	"testing"
)

func TestTheCombinedProgramIsUsedWhereItIsLessWork(t *testing.T) {
	dir := t.TempDir()
	for _, run := range []struct{ expected, started, compiled string }{
		{"a", "a", "a"},
		{"a b c", "a b c", "b c"}, // a is in the cache, and the rest is less than all.
		{"d e f", "d e f g", "all"},
		{"d e f", "d e f", ""},
		{"a b d", "a b d", ""},
		{"d", "d", "d"}, // From now on this run loads only d.
		{"", "e f", "e f"},
	} {
		s := New(Options{CacheDir: dir})
		var compiled []string
		program := func(name string, size int) *Program {
			return s.Program(Source{Sum: name, Size: size, Read: func() ([]byte, error) {
				compiled = append(compiled, name)
				return relay, nil
			}})
		}
		all, parts := program("all", 25), map[string]*Program{}
		for name := range strings.FieldsSeq("a b c d e f g") {
			parts[name] = program(name, 10)
			all.Combine(parts[name])
		}
		for name := range strings.FieldsSeq(run.expected) {
			parts[name].Warm()
		}
		for name := range strings.FieldsSeq(run.started) {
			_, err := once(t.Context(), parts[name], shout, "works")
			must(t, err)
		}
		s.Close()
		if !slices.Equal(compiled, strings.Fields(run.compiled)) {
			t.Errorf("%+v: compiled %v", run, compiled)
		}
	}
}
