package inventory

import (
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

const (
	maxLiteralDepth = 100
	digits          = `[0-9](?:_?[0-9])*`
	exponent        = `[eE][-+]?` + digits
)

var (
	floatLiteral = regexp.MustCompile(`^(?:(?:(?:` + digits + `)?\.` + digits + `|` + digits + `\.)(?:` + exponent + `)?|` + digits + exponent + `)`)
	intLiteral   = regexp.MustCompile(`^(?:0[xX](?:_?[[:xdigit:]])+|0[oO](?:_?[0-7])+|0[bB](?:_?[01])+|[1-9](?:_?[0-9])*|0(?:_?0)*)`)
	stringOpener = regexp.MustCompile(`^(?i:(u|r|b|rb|br)?)('''|"""|'|")`)
	octalEscape  = regexp.MustCompile(`^\\[0-7]{1,3}`)
)

// literal parses Python's literals. Tuples and sets become lists, and bytes become strings.
type literal struct {
	rest   string
	depth  int
	failed bool
	// text makes the value of a string.
	text func(string) any
}

func parseLiteral(source string, text func(string) any) (any, bool) {
	// Most values are counts and addresses, which need no parser.
	if strings.Trim(source, ".0123456789") == "" {
		if strings.Count(source, ".") > 1 {
			return nil, false
		} else if n, err := strconv.Atoi(source); err == nil && source[0] != '0' {
			return n, true
		}
	}
	p := &literal{rest: source, text: text}
	if p.atEnd() {
		return nil, false
	}
	items, comma := p.items("")
	if p.failed {
		return nil, false
	}
	return tupleOr(items, comma), true
}

func tupleOr(items []any, comma bool) any {
	if len(items) == 1 && !comma {
		return items[0]
	}
	return value.NewList(items...)
}

func (p *literal) atEnd() bool {
	p.rest = strings.TrimLeft(p.rest, " \t")
	return p.rest == "" || p.rest[0] == '#'
}

// take consumes a token if it comes next. The empty token is the end of the text.
func (p *literal) take(token string) (found bool) {
	if end := p.atEnd(); token == "" {
		return end
	}
	p.rest, found = strings.CutPrefix(p.rest, token)
	return found
}

func (p *literal) fail() any {
	p.failed = true
	return nil
}

// sequence calls item for each element up to closer, and reports whether the last was followed by a comma.
func (p *literal) sequence(closer string, item func()) (comma bool) {
	if p.depth++; p.depth > maxLiteralDepth {
		p.fail()
	}
	for first := true; !p.failed && !p.take(closer); first = false {
		if !first && !comma {
			p.fail()
			break
		}
		item()
		comma = p.take(",")
	}
	p.depth--
	return comma
}

func (p *literal) items(closer string) (items []any, comma bool) {
	comma = p.sequence(closer, func() { items = append(items, p.value()) })
	return items, comma
}

func (p *literal) value() any {
	switch {
	case p.take("["):
		items, _ := p.items("]")
		return value.NewList(items...)
	case p.take("("):
		return tupleOr(p.items(")"))
	case p.take("{"):
		return p.braces()
	case p.take("True"):
		return true
	case p.take("False"):
		return false
	case p.take("None"):
		return nil
	case p.take("-"):
		return p.number("-")
	case p.take("+"):
		return p.number("")
	case strings.ContainsAny(p.rest[:min(3, len(p.rest))], `'"`) && stringOpener.MatchString(p.rest):
		return p.strings()
	}
	return p.number("")
}

// braces reads a dictionary or a set. A set cannot hold a container, which is why {{ 1 }} is not a literal.
func (p *literal) braces() any {
	dict, set := value.NewMap(0), []any(nil)
	p.sequence("}", func() {
		key := p.value()
		if text, ok := value.Source(key); ok {
			key = text
		}
		switch {
		case !value.Hashable(key):
			p.fail()
		case p.take(":"):
			dict.Set(key, p.value())
		case !slices.ContainsFunc(set, func(item any) bool { return value.Equal(item, key) }):
			set = append(set, key)
		}
	})
	if set == nil {
		return dict
	}
	if dict.Len() > 0 {
		return p.fail()
	}
	return value.NewList(set...)
}

func (p *literal) number(sign string) any {
	if p.atEnd() || !strings.ContainsAny(p.rest[:1], ".0123456789") {
		return p.fail()
	}
	if text := floatLiteral.FindString(p.rest); text != "" {
		p.rest = p.rest[len(text):]
		number, _ := strconv.ParseFloat(sign+strings.ReplaceAll(text, "_", ""), 64) // too large a one is infinite
		return number
	}
	text := intLiteral.FindString(p.rest)
	p.rest = p.rest[len(text):]
	number, ok := new(big.Int).SetString(sign+text, 0)
	if !ok {
		return p.fail()
	}
	return value.Shrink(number)
}

// strings reads adjacent string literals as one.
func (p *literal) strings() any {
	var text strings.Builder
	for !p.failed && !p.atEnd() {
		m := stringOpener.FindStringSubmatch(p.rest)
		if m == nil {
			break
		}
		p.rest = p.rest[len(m[0]):]
		p.stringBody(&text, m[2], strings.ContainsAny(m[1], "rR"))
	}
	return p.text(text.String())
}

func (p *literal) stringBody(text *strings.Builder, quote string, raw bool) {
	for !p.failed && !strings.HasPrefix(p.rest, quote) {
		switch {
		case len(p.rest) < 2:
			p.fail()
		case p.rest[0] != '\\':
			text.WriteByte(p.rest[0])
			p.rest = p.rest[1:]
		case raw || !strings.ContainsAny(p.rest[1:2], `\'"abfnrtvxuU01234567`):
			text.WriteString(p.rest[:2])
			p.rest = p.rest[2:]
		default:
			text.WriteRune(p.escape())
		}
	}
	p.rest = strings.TrimPrefix(p.rest, quote)
}

func (p *literal) escape() rune {
	if octal := octalEscape.FindString(p.rest); octal != "" {
		p.rest = p.rest[len(octal):]
		code, _ := strconv.ParseInt(octal[1:], 8, 32)
		return rune(code)
	}
	quote := byte('"')
	if p.rest[1] == '\'' {
		quote = '\''
	}
	r, _, rest, err := strconv.UnquoteChar(p.rest, quote)
	if p.rest = rest; err != nil {
		p.fail()
	}
	return r
}
