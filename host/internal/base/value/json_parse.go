package value

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/playwarden/playwarden/host/internal/base/diag"
)

// JSONError says where and why a text is not JSON. Line and Col count from 1.
type JSONError struct {
	Line, Col int
	Msg       string
}

func (e *JSONError) Error() string {
	return fmt.Sprintf("invalid JSON at line %d, column %d: %s", e.Line, e.Col, e.Msg)
}

// ParseJSON is Python's json.loads: objects keep their order, integers have any size, and NaN and Infinity are
// numbers. It never makes a template, and keeps no reference to data. Its error is a *JSONError.
func ParseJSON(data []byte) (any, error) { return ParseJSONString(string(data)) }

// ParseJSONString is ParseJSON for a string, whose memory the result shares.
func ParseJSONString(text string) (any, error) { return JSONReader{}.Parse(text) }

// JSONReader holds the choices that ParseJSON leaves at their zero values.
type JSONReader struct {
	// ControlCharacters lets a string hold them unescaped, as Python's strict=False does.
	ControlCharacters bool
	// File, if set, is where the text comes from. Lists and maps then record the positions of what they hold.
	File *diag.File
}

// Parse is ParseJSONString with r's choices.
func (r JSONReader) Parse(text string) (any, error) {
	p := jsonParser{JSONReader: r, text: text, marked: diag.Pos{File: r.File, Line: 1, Col: 1}}
	v, err := p.value(0)
	if err != nil {
		return nil, err
	}
	if p.peek(); p.at < len(text) {
		return nil, p.fail("more text follows the value")
	}
	return v, nil
}

type jsonParser struct {
	JSONReader
	text string
	at   int
	// pending holds the items of the containers that are open, so that each is allocated once, at its size.
	pending []any
	// positions holds those of the items, if there is a File. The last that was taken is marked, at markedAt.
	positions []diag.Pos
	marked    diag.Pos
	markedAt  int
}

// mark records the position of the item that comes next.
func (p *jsonParser) mark() {
	if p.File == nil {
		return
	}
	p.peek()
	for _, r := range p.text[p.markedAt:p.at] {
		p.marked.Col++
		if r == '\n' {
			p.marked.Line, p.marked.Col = p.marked.Line+1, 1
		}
	}
	p.markedAt, p.positions = p.at, append(p.positions, p.marked)
}

func (p *jsonParser) fail(msg string) error {
	before := p.text[:p.at]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return &JSONError{Line: strings.Count(before, "\n") + 1, Col: utf8.RuneCountInString(line) + 1, Msg: msg}
}

// peek skips white space and returns the next byte, or zero at the end.
func (p *jsonParser) peek() byte {
	for ; p.at < len(p.text); p.at++ {
		if c := p.text[p.at]; c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
	}
	return 0
}

func (p *jsonParser) accept(c byte) bool {
	if p.peek() != c {
		return false
	}
	p.at++
	return true
}

var jsonWords = [...]struct {
	text  string
	value any
}{
	{"true", true}, {"false", false}, {"null", nil},
	{"NaN", math.NaN()}, {"Infinity", math.Inf(1)}, {"-Infinity", math.Inf(-1)},
}

func (p *jsonParser) value(depth int) (any, error) {
	switch c := p.peek(); {
	case depth > maxDepth:
		return nil, p.fail("the value is nested too deeply")
	case c == '"':
		return p.quoted()
	case c == '{':
		return p.container('}', depth)
	case c == '[':
		return p.container(']', depth)
	case p.digitAt(p.at) || c == '-' && p.digitAt(p.at+1):
		return p.number(), nil
	}
	for _, word := range jsonWords {
		if strings.HasPrefix(p.text[p.at:], word.text) {
			p.at += len(word.text)
			return word.value, nil
		}
	}
	return nil, p.fail("expected a value")
}

func (p *jsonParser) container(closer byte, depth int) (any, error) {
	p.at++
	start, firstPosition := len(p.pending), len(p.positions)
	for !p.accept(closer) {
		if len(p.pending) > start && !p.accept(',') {
			return nil, p.fail(fmt.Sprintf("expected a comma or %q", closer))
		}
		if closer == '}' {
			if err := p.key(); err != nil {
				return nil, err
			}
		}
		p.mark()
		item, err := p.value(depth + 1)
		if err != nil {
			return nil, err
		}
		p.pending = append(p.pending, item)
	}
	items := p.pending[start:]
	p.pending = p.pending[:start]
	positions := p.positions[firstPosition:]
	p.positions = p.positions[:firstPosition]
	switch {
	case closer == ']':
		return &List{Items: slices.Clone(items), pos: slices.Clone(positions)}, nil
	case p.File == nil:
		return MapOf(items...), nil
	}
	m := NewMap(len(items) / 2)
	for i := 0; i < len(items); i += 2 {
		m.SetAt(items[i], items[i+1], positions[i], positions[i+1])
	}
	return m, nil
}

func (p *jsonParser) key() error {
	p.mark()
	if p.peek() != '"' {
		return p.fail("expected a key in double quotes")
	}
	key, err := p.quoted()
	if err == nil && !p.accept(':') {
		return p.fail("expected a colon")
	}
	p.pending = append(p.pending, key)
	return err
}

func (p *jsonParser) digitAt(i int) bool {
	return i < len(p.text) && p.text[i] >= '0' && p.text[i] <= '9'
}

func (p *jsonParser) oneOfAt(i int, chars string) bool {
	return i < len(p.text) && strings.IndexByte(chars, p.text[i]) >= 0
}

// digitsAfter skips a prefix of n bytes and the digits after it, if there are any.
func (p *jsonParser) digitsAfter(n int) {
	for i := p.at + n; p.digitAt(i); i++ {
		p.at = i + 1
	}
}

func (p *jsonParser) number() any {
	start := p.at
	if p.text[p.at] == '-' {
		p.at++
	}
	if p.text[p.at] == '0' {
		p.at++
	} else {
		p.digitsAfter(0)
	}
	whole := p.at
	if p.oneOfAt(p.at, ".") {
		p.digitsAfter(1)
	}
	if p.oneOfAt(p.at, "eE") {
		p.digitsAfter(1 + boolToInt(p.oneOfAt(p.at+1, "+-")))
	}
	if p.at == whole {
		n, _ := ParseInt(p.text[start:p.at], 10)
		return n
	}
	f, _ := strconv.ParseFloat(p.text[start:p.at], 64) // too large a number is infinite, as in Python
	return f
}

func (p *jsonParser) quoted() (any, error) {
	var buf []byte
	p.at++
	for from := p.at; p.at < len(p.text); {
		switch c := p.text[p.at]; {
		case c == '"':
			rest := p.text[from:p.at]
			if p.at++; buf == nil {
				return rest, nil
			}
			return string(buf) + rest, nil
		case c == '\\':
			var ok bool
			if buf, ok = p.escape(append(buf, p.text[from:p.at]...)); !ok {
				return nil, p.fail("invalid escape sequence")
			}
			from = p.at
		case c < ' ' && !p.ControlCharacters:
			return nil, p.fail("a control character in a string must be escaped")
		default:
			p.at++
		}
	}
	return nil, p.fail("the string does not end")
}

func (p *jsonParser) escape(buf []byte) ([]byte, bool) {
	const letters, meanings = `"\/bfnrt`, "\"\\/\b\f\n\r\t"
	if p.oneOfAt(p.at+1, letters) {
		p.at += 2
		return append(buf, meanings[strings.IndexByte(letters, p.text[p.at-1])]), true
	}
	r, ok := p.codeUnit()
	if !ok {
		return nil, false
	}
	p.at += codeUnitSize
	if r >= escapedByte+utf8.RuneSelf && r <= escapedByte+0xff {
		return append(buf, byte(r)), true
	}
	if low, ok := p.codeUnit(); ok {
		if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
			r = pair
			p.at += codeUnitSize
		}
	}
	return utf8.AppendRune(buf, r), true
}

const codeUnitSize = len(`\u0000`)

// codeUnit reads a \u escape without moving past it.
func (p *jsonParser) codeUnit() (rune, bool) {
	rest := p.text[p.at:]
	if len(rest) < codeUnitSize || !strings.HasPrefix(rest, `\u`) {
		return 0, false
	}
	n, err := strconv.ParseUint(rest[2:codeUnitSize], 16, 16)
	return rune(n), err == nil
}
