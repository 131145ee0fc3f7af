package filters

import (
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/internal/python/pystr"
)

func (o Options) commentFilters() table {
	const params = "style newline beginning decoration end prefix prefix_count postfix postfix_count"
	return table{"comment": o.tolerant(params, define(comment, params, "plain", "\n", nil, nil, nil, nil, 1, nil, 1))}
}

var commentStyles = map[string]struct{ beginning, decoration, end string }{
	"plain":  {"", "# ", ""},
	"erlang": {"", "% ", ""},
	"c":      {"", "// ", ""},
	"cblock": {"/*", " * ", " */"},
	"xml":    {"<!--", " - ", "-->"},
}

func comment(a *args) (any, error) {
	stringOr := func(i int, fallback string) string {
		if a.given(i) {
			return a.text(i)
		}
		return fallback
	}
	count := func(i int) int {
		n, ok := value.Int(a.values[i])
		a.expect(ok && n <= maxSize, i, "an integer")
		return min(max(n, 0), maxSize)
	}
	style, newline := commentStyles[a.choice(1, "plain", "erlang", "c", "cblock", "xml")], a.str(2)
	decoration := stringOr(4, style.decoration)
	bare := strings.TrimRightFunc(decoration, pystr.IsSpace)

	var out strings.Builder
	if beginning := stringOr(3, style.beginning); beginning != "" {
		out.WriteString(beginning + newline)
	}
	if prefix := stringOr(6, bare); prefix == newline {
		out.WriteString(a.made(value.Repeat(newline, count(7))))
	} else if prefix != "" {
		out.WriteString(a.made(value.Repeat(prefix+newline, count(7))))
	}
	body := decoration + a.made(value.Replace(a.str(0), newline, newline+decoration, -1))
	out.WriteString(strings.ReplaceAll(body, decoration+newline, bare+newline))
	out.WriteString(a.made(value.Repeat(newline+stringOr(8, bare), count(9))))
	if end := stringOr(5, style.end); end != "" {
		out.WriteString(newline + end)
	}
	return out.String(), nil
}
