package events

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
)

// diff returns the text of a result's key diff, which holds one change or a list of them.
func (s *Stream) diff(v any) string {
	changes, ok := value.Seq(v)
	if !ok {
		changes = []any{v}
	}
	var parts []string
	for _, change := range changes {
		m, _ := change.(*value.Map)
		if text := s.comparison(m); text != "" {
			parts = append(parts, text)
		}
		if prepared, _ := m.Value("prepared").(string); prepared != "" {
			parts = append(parts, strings.TrimSuffix(prepared, "\n")+"\n")
		}
	}
	return strings.Join(parts, "\n")
}

func (s *Stream) comparison(change *value.Map) string {
	before, after := side(change.Value("before")), side(change.Value("after"))
	limit := config.MaxFileSizeForDiff.Get(s.options.Config)
	switch {
	case change.Has("dst_binary") || change.Has("src_binary"):
		return "diff skipped: the file is binary\n"
	case change.Has("dst_larger") || change.Has("src_larger") || limit > 0 && before != after && max(len(before), len(after)) > limit:
		return "diff skipped: the file is too large\n"
	}
	context := max(config.DiffContext.Get(s.options.Config), 0)
	text, err := udiff.ToUnified(header(change, "before"), header(change, "after"), before, udiff.Lines(before, after), context)
	if err != nil {
		return fmt.Sprintf("diff skipped: %v\n", err)
	}
	return text
}

func header(change *value.Map, name string) string {
	if detail := change.Value(name + "_header"); value.Truth(detail) {
		return name + ": " + value.Str(detail)
	}
	return name
}

// side returns the text of a clean value that stands before or after a change.
func side(v any) string {
	switch v := v.(type) {
	case nil:
		return ""
	case string:
		return v
	}
	data, _ := value.AppendJSON(nil, v, value.JSONOptions{Indent: "    ", SortKeys: true})
	return string(data) + "\n"
}
