package jinja

import (
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

var (
	floatLiteral = regexp.MustCompile(`^(?i)(\d+_)*\d+((\.(\d+_)*\d+)?e[+-]?(\d+_)*\d+|\.(\d+_)*\d+)`)
	intLiteral   = regexp.MustCompile(`^(?i)(0b(_?[01])+|0o(_?[0-7])+|0x(_?[\da-f])+|[1-9](_?\d)*|0(_?0)*)`)
	operators    = strings.Fields("// ** == != >= <= + - / * % ~ [ ] ( ) { } > < = . : | , ;")
)

// code reads the inside of a tag, and its closing delimiter.
func (l *lexer) code(t tag) {
	var open []byte // the brackets to close; a delimiter counts only outside them
	for {
		if len(open) == 0 && l.leave(t) {
			return
		}
		if l.pos == len(l.src) {
			if len(open) > 0 {
				failAt(t.start, "a bracket is still open at the end of the text: %q is missing", open[len(open)-1])
			}
			failAt(t.start, "this %s is never closed", l.src[t.start:t.end])
		}
		switch r, size := utf8.DecodeRuneInString(l.src[l.pos:]); {
		case unicode.IsSpace(r):
			l.pos += size
		case isDigit(l.src[l.pos]):
			l.number()
		case r == '_' || unicode.IsLetter(r):
			l.name()
		case isQuote(l.src[l.pos]):
			l.quoted(l.verbatim && t.kind == tagPrint)
		default:
			open = l.operator(open)
		}
	}
}

// leave moves past the end of a tag, if it is here.
func (l *lexer) leave(t tag) bool {
	var ok bool
	after := l.pos
	switch t.kind {
	case tagPrint:
		after, ok = l.closing(l.pos, l.VariableEnd, false)
	case tagBlock:
		after, ok = l.closing(l.pos, l.BlockEnd, true)
	case tagLineStatement:
		if after = l.afterSpace(l.pos); after < len(l.src) {
			after = l.pos + strings.LastIndexByte(l.src[l.pos:after], '\n') + 1
		}
		ok = after > l.pos || after == len(l.src)
	default:
		ok = l.pos == len(l.src)
	}
	if ok {
		l.pos = after
	}
	return ok
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isQuote(c byte) bool { return c == '"' || c == '\'' }

func isNamePart(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

func (l *lexer) name() {
	end := len(l.src) - len(strings.TrimLeftFunc(l.src[l.pos:], isNamePart))
	l.emit(tokenName, l.pos, l.src[l.pos:end])
	l.pos = end
}

func (l *lexer) number() {
	t := token{kind: tokenNumber, at: l.pos}
	if l.pos == 0 || l.src[l.pos-1] != '.' { // rows.0.1 is two subscripts
		t.text = floatLiteral.FindString(l.src[l.pos:])
	}
	if t.text != "" {
		t.number, _ = strconv.ParseFloat(strings.ReplaceAll(t.text, "_", ""), 64) // too large is infinite, as in Python
	} else {
		t.text = intLiteral.FindString(l.src[l.pos:])
		n, _ := new(big.Int).SetString(strings.ReplaceAll(t.text, "_", ""), 0)
		t.number = value.Shrink(n)
	}
	l.tokens = append(l.tokens, t)
	l.pos += len(t.text)
}

// quotedLength returns the length of the string literal that s starts with, or 0 if it does not end.
func quotedLength(s string) int {
	for i := 1; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case s[0]:
			return i + 1
		}
	}
	return 0
}

func (l *lexer) quoted(verbatim bool) {
	n := quotedLength(l.src[l.pos:])
	if n == 0 {
		failAt(l.pos, "a string has no closing quote")
	}
	text := strings.ReplaceAll(l.src[l.pos+1:l.pos+n-1], "\n", l.Newline)
	if !verbatim {
		var err error
		if text, err = unescape(text); err != nil {
			failAt(l.pos, "%v", err)
		}
	}
	l.emit(tokenString, l.pos, text)
	l.pos += n
}

func (l *lexer) operator(open []byte) []byte {
	for _, op := range operators {
		if !strings.HasPrefix(l.src[l.pos:], op) {
			continue
		}
		if i := strings.Index("([{", op); i >= 0 {
			open = append(open, ")]}"[i])
		} else if op == ")" || op == "]" || op == "}" {
			if len(open) == 0 {
				failAt(l.pos, "%q closes nothing", op)
			}
			if want := open[len(open)-1]; want != op[0] {
				failAt(l.pos, "found %q where %q is needed", op, string(want))
			}
			open = open[:len(open)-1]
		}
		l.emit(tokenOperator, l.pos, op)
		l.pos += len(op)
		return open
	}
	r, _ := utf8.DecodeRuneInString(l.src[l.pos:])
	problem := syntaxError{at: l.pos, msg: fmt.Sprintf("%q has no meaning in an expression", r)}
	if r == '&' || r == '!' {
		problem.hint = `the logical operators are "and", "or" and "not"`
	}
	panic(problem)
}

// unescape reads Python's backslash escapes. One that Python does not know stays as it is.
func unescape(s string) (string, error) {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(s, `\`)
		if !found && out.Len() == 0 {
			return s, nil
		}
		out.WriteString(before)
		if !found {
			return out.String(), nil
		}
		text, used, err := escape(rest)
		if err != nil {
			return "", err
		}
		out.WriteString(text)
		s = rest[used:]
	}
}

// escape reads what follows one backslash.
func escape(s string) (text string, used int, err error) {
	if s == "" {
		return `\`, 0, nil
	}
	if i := strings.IndexByte(`\'"abfnrtv`, s[0]); i >= 0 {
		return "\\'\"\a\b\f\n\r\t\v"[i : i+1], 1, nil
	}
	if i := strings.IndexByte("xuU", s[0]); i >= 0 {
		used = 1 + 2<<i
		code, err := strconv.ParseUint(s[1:min(used, len(s))], 16, 32)
		if err != nil || used > len(s) || code > unicode.MaxRune {
			return "", 0, fmt.Errorf(`\%c in a string needs %d hexadecimal digits; write \\ for a backslash`, s[0], used-1)
		}
		return string(rune(code)), used, nil
	}
	code := 0
	for used < min(3, len(s)) && '0' <= s[used] && s[used] <= '7' {
		code = code*8 + int(s[used]-'0')
		used++
	}
	switch {
	case used > 0:
		return string(rune(code)), used, nil
	case s[0] == '\n':
		return "", 1, nil
	case s[0] == 'N':
		return "", 0, fmt.Errorf(`\N{name} in a string is not supported; write \uXXXX, or \\ for a backslash`)
	}
	return `\`, 0, nil
}
