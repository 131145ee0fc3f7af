package filters

import (
	"fmt"
	"html"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/internal/python/pystr"
)

func htmlFilters() table {
	return table{
		"safe":        onText(func(text string) value.Markup { return value.Markup(text) }),
		"escape e":    takingMarks(unary(value.Escape)),
		"forceescape": unary(value.Escape),
		"striptags":   onText(stripTags),
		"xmlattr":     define(xmlAttributes, "autospace", true),
		"urlize":      takingMarks(define(urlize, "trim_url_limit nofollow target rel extra_schemes", nil, false, nil, nil, nil)),
	}
}

func stripTags(text string) string {
	text = cutBetween(cutBetween(text, "<!--", "-->"), "<", ">")
	return html.UnescapeString(strings.Join(pystr.Split(text, "", -1), " "))
}

func cutBetween(text, opener, closer string) string {
	var out strings.Builder
	for {
		before, inside, _ := strings.Cut(text, opener)
		_, after, closed := strings.Cut(inside, closer)
		if !closed {
			return out.String() + text
		}
		out.WriteString(before)
		text = after
	}
}

func xmlAttributes(a *args) (any, error) {
	var out strings.Builder
	for name, item := range a.mapping(0).Named() {
		if item == nil {
			continue
		}
		if strings.ContainsAny(name, " \t\n\r\v\f/>=") {
			return nil, fmt.Errorf("%q cannot be the name of an attribute", name)
		}
		text, err := value.Escape(item)
		a.note(err)
		fmt.Fprintf(&out, ` %s="%s"`, html.EscapeString(name), text)
	}
	if a.truth(1) {
		return out.String(), nil
	}
	return strings.TrimPrefix(out.String(), " "), nil
}

// linkPatterns are compiled on first use, because few runs need them.
var linkPatterns = sync.OnceValue(func() (p struct{ word, opening, closing, web, mail *regexp.Regexp }) {
	const (
		named = `(?:https?://|www\.)(?:[\pL\pN_%-]+\.)*(?:[a-z]{2,63}|xn--[\w%]{2,59})`
		bare  = `(?:[\pL\pN_%-]{2,63}\.)+(?:com|net|int|edu|gov|org|info|mil)`
		byIP  = `https?://(?:\d{1,3}(?:\.\d{1,3}){3}|\[(?:[\da-f]{0,4}:){2}(?:[\da-f]{0,4}:?){1,6}\])`
	)
	p.word = regexp.MustCompile(`\S+`)
	p.opening = regexp.MustCompile(`^(?:\(|&lt;)*`)
	p.closing = regexp.MustCompile(`(?:[).,]|&gt;)*$`)
	p.web = regexp.MustCompile(`(?i)^(?:` + named + `|` + bare + `|` + byIP + `)(?::\d{1,5})?(?:[/?#]\S*)?$`)
	p.mail = regexp.MustCompile(`^\S+@\w[\w.-]*\.\w+$`)
	return p
})

type linker struct {
	attributes string
	limit      int
	schemes    []any
}

func urlize(a *args) (any, error) {
	rel := append(strings.Fields(a.optionalText(4)), "noopener")
	if a.truth(2) {
		rel = append(rel, "nofollow")
	}
	slices.Sort(rel)
	l := linker{attributes: ` rel="` + html.EscapeString(strings.Join(slices.Compact(rel), " ")) + `"`}
	if a.truth(3) {
		l.attributes += ` target="` + html.EscapeString(a.text(3)) + `"`
	}
	if l.limit = max(a.integerOr(1, math.MaxInt), 0); a.given(5) {
		l.schemes = a.items(5)
	}
	text, err := value.Escape(a.values[0])
	a.note(err)
	return linkPatterns().word.ReplaceAllStringFunc(string(text), func(word string) string {
		head := linkPatterns().opening.FindString(word)
		tail := linkPatterns().closing.FindString(word[len(head):])
		middle := word[len(head) : len(word)-len(tail)]
		for _, pair := range [][2]string{{"(", ")"}, {"&lt;", "&gt;"}} {
			for strings.Count(middle, pair[0]) > strings.Count(middle, pair[1]) && strings.Contains(tail, pair[1]) {
				end := strings.Index(tail, pair[1]) + len(pair[1])
				middle, tail = middle+tail[:end], tail[end:]
			}
		}
		return head + l.link(middle) + tail
	}), nil
}

func (l linker) link(word string) string {
	anchor := func(target, attributes, label string) string {
		return `<a href="` + target + `"` + attributes + `>` + label + `</a>`
	}
	address, hasScheme := strings.CutPrefix(word, "mailto:")
	plain := !strings.Contains(word, ":") && !strings.HasPrefix(word, "www.") && !strings.HasPrefix(word, "@")
	switch {
	case linkPatterns().web.MatchString(word):
		label := []rune(word)
		if len(label) > l.limit {
			label = append(label[:l.limit], []rune("...")...)
		}
		if !strings.HasPrefix(word, "http://") && !strings.HasPrefix(word, "https://") {
			word = "https://" + word
		}
		return anchor(word, l.attributes, string(label))
	case (hasScheme || plain) && linkPatterns().mail.MatchString(address):
		return anchor("mailto:"+address, "", address)
	}
	for _, scheme := range l.schemes {
		if rest, ok := strings.CutPrefix(word, value.Str(scheme)); ok && rest != "" {
			return anchor(word, l.attributes, word)
		}
	}
	return word
}
