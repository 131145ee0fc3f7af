package pyformat

import (
	"errors"
	"fmt"
	"html"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

// Percent is Python's format % args. args is a tuple of values, a dictionary for %(name)s, or one value.
// An undefined value that is needed comes back as the error. format is as for Format.
func Percent(format, args any) (any, error) {
	_, escape := format.(value.Markup)
	p := percent{escape: escape, rest: value.Str(format), whole: args, args: []any{args}}
	if tuple, ok := value.Base(args).(value.Tuple); ok {
		p.args = tuple
	}
	text, err := p.fill()
	return markedLike(format, text), err
}

func (p *percent) fill() (string, error) {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(p.rest, "%")
		if out.WriteString(before); !found {
			break
		}
		p.rest = after
		text, err := p.field()
		if err != nil {
			return "", err
		}
		if out.Len()+len(text) > value.MaxText {
			return "", value.ErrTextTooLong
		}
		out.WriteString(text)
	}
	switch p.whole.(type) {
	case *value.Map, value.Mapping, *value.List:
	default:
		if len(p.args) > 0 {
			return "", errors.New("the format has fewer fields than it was given values")
		}
	}
	return out.String(), nil
}

// percent is what is left of a format and of its values.
type percent struct {
	escape bool
	rest   string
	whole  any
	args   []any
}

// take removes the leading characters that are in set, and returns them.
func (p *percent) take(set string) string {
	rest := strings.TrimLeft(p.rest, set)
	taken := p.rest[:len(p.rest)-len(rest)]
	p.rest = rest
	return taken
}

func (p *percent) accept(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *percent) next() (any, error) {
	if len(p.args) == 0 {
		return nil, errors.New("the format has more fields than it was given values")
	}
	v := p.args[0]
	p.args = p.args[1:]
	return v, nil
}

func (p *percent) field() (string, error) {
	if p.accept("%") {
		return "%", nil
	}
	if p.accept("(") {
		if err := p.named(); err != nil {
			return "", err
		}
	}
	s, err := p.spec()
	if err != nil {
		return "", err
	}
	v, err := p.next()
	if err != nil {
		return "", err
	}
	if _, safe := v.(value.Markup); p.escape && (s.is("ra") || s.is("s") && !safe) {
		text, err := convert(v, s.verb)
		return s.text(html.EscapeString(text)), err
	}
	return s.percent(v)
}

// named makes a dictionary's entry the next value.
func (p *percent) named() error {
	name, rest, closed := strings.Cut(p.rest, ")")
	if !closed {
		return errors.New("a name in the format has no closing bracket")
	}
	if _, ok := p.whole.(*value.Map); !ok {
		if _, ok := p.whole.(value.Mapping); !ok {
			return fmt.Errorf("the format's field %%(%s) needs a dictionary", name)
		}
	}
	v, err := entry(p.whole, name)
	p.rest, p.args = rest, []any{v}
	return err
}

func (p *percent) spec() (s spec, err error) {
	flags := p.take("-+ #0")
	if s.width, err = p.number(); err != nil {
		return s, err
	}
	if s.precision = -1; p.accept(".") {
		if s.precision, err = p.number(); err != nil {
			return s, err
		}
		s.precision = max(s.precision, 0)
	}
	if p.take("hlL"); p.rest == "" {
		return s, errors.New("the format ends inside a field; write %% for a per cent sign")
	}
	s.verb, p.rest = p.rest[0], p.rest[1:]
	s.alternate = strings.Contains(flags, "#")
	for _, sign := range []string{" ", "+"} {
		if strings.Contains(flags, sign) {
			s.sign = sign
		}
	}
	switch s.align = '>'; {
	case strings.Contains(flags, "-") || s.width < 0:
		s.align, s.width = '<', max(s.width, -s.width)
	case strings.Contains(flags, "0") && !s.is("srac"):
		s.align, s.fill = '=', "0"
	}
	return s, nil
}

// number reads a width or a precision. A star takes it from the values.
func (p *percent) number() (n int, err error) {
	if p.accept("*") {
		v, err := p.next()
		var whole bool
		if n, whole = v.(int); !whole {
			return 0, errors.Join(err, errors.New("* in a format needs a whole number"))
		}
	} else {
		n, _ = strconv.Atoi(p.take("0123456789"))
	}
	if n > maxWidth || n < -maxWidth {
		return 0, errTooWide
	}
	return n, nil
}

func (s spec) percent(v any) (string, error) {
	if missing, ok := v.(*value.Undefined); ok {
		return "", missing
	}
	n := integer(v)
	f, isNumber := float(v)
	word, _ := value.AsString(v)
	switch {
	case s.is("sra"):
		text, err := convert(v, s.verb)
		return s.text(text), err
	case s.is("diuoxX") && n != nil:
		return s.integer(n), nil
	case s.is("diu") && isNumber && !math.IsNaN(f) && !math.IsInf(f, 0):
		n, _ = big.NewFloat(f).Int(nil)
		return s.integer(n), nil
	case s.is("eEfFgG") && isNumber:
		return s.float(f), nil
	case s.verb == 'c' && n != nil:
		char, err := character(n)
		return s.pad("", char, '>'), err
	case s.verb == 'c' && utf8.RuneCountInString(word) == 1:
		return s.pad("", word, '>'), nil
	case s.is("diuoxXeEfFgGc"):
		return "", fmt.Errorf("the format %%%c does not suit a value of the type %s", s.verb, value.TypeName(v))
	}
	return "", fmt.Errorf("%%%c is not a format; write %%%% for a per cent sign", s.verb)
}
