package jinja

import (
	"fmt"
	"strings"
	"unicode"
)

type tokenKind uint8

const (
	tokenEOF tokenKind = iota
	tokenText
	tokenPrintStart
	tokenPrintEnd
	tokenBlockStart
	tokenBlockEnd
	tokenName
	tokenString
	tokenNumber
	tokenOperator
)

type token struct {
	kind   tokenKind
	at     int
	text   string
	number any
}

func (t token) String() string {
	switch t.kind {
	case tokenEOF:
		return "the end of the text"
	case tokenPrintEnd, tokenBlockEnd:
		return "the end of the tag"
	}
	return fmt.Sprintf("%q", t.text)
}

// syntaxError is what the lexer and the parser panic with. Only build recovers it.
type syntaxError struct {
	at        int
	msg, hint string
}

func failAt(at int, format string, args ...any) {
	panic(syntaxError{at: at, msg: fmt.Sprintf(format, args...)})
}

type tagKind uint8

const (
	tagPrint tagKind = iota
	tagBlock
	tagComment
	tagLineStatement
	tagLineComment
	tagKinds
	// tagBare is a whole text that is one expression, without delimiters.
	tagBare
)

// tag is the opening of some markup: src[start:end].
type tag struct {
	kind       tagKind
	start, end int
}

// lexer splits a template, whose lines end in \n, into tokens.
type lexer struct {
	Syntax
	src string
	pos int
	// verbatim keeps the backslashes of strings inside {{ }}.
	verbatim bool
	tokens   []token
	// ahead remembers the next tag of each kind, so that the text is searched once.
	ahead [tagKinds]tag
}

// maxTokens bounds the memory that parsing takes. All the text between two tags is one token.
const maxTokens = 1_000_000

func (l *lexer) emit(kind tokenKind, at int, text string) {
	if len(l.tokens) >= maxTokens {
		panic(syntaxError{at, fmt.Sprintf("the template has more than %d names, numbers and signs", maxTokens), "split it with include"})
	}
	l.tokens = append(l.tokens, token{kind: kind, at: at, text: text})
}

func (l *lexer) template() {
	for kind := range tagKinds {
		l.ahead[kind] = l.search(kind)
	}
	for l.pos < len(l.src) {
		next := l.nextTag()
		if next.start == len(l.src) {
			l.text(l.src[l.pos:])
			return
		}
		l.textBefore(next)
		l.markup(next)
	}
}

func (l *lexer) markup(t tag) {
	switch t.kind {
	case tagPrint:
		l.emit(tokenPrintStart, t.start, l.VariableStart)
		l.code(t)
		l.emit(tokenPrintEnd, l.pos, "")
	case tagComment:
		l.comment(t)
	case tagLineComment:
		l.pos = l.lineEnd()
	default:
		if t.kind == tagBlock && l.raw(t) {
			return
		}
		l.emit(tokenBlockStart, t.start, l.BlockStart)
		l.code(t)
		l.emit(tokenBlockEnd, l.pos, "")
	}
}

// nextTag returns the nearest tag, and the longest of those that start there.
func (l *lexer) nextTag() tag {
	best := tag{start: len(l.src), end: len(l.src)}
	for kind := range tagKinds {
		if l.ahead[kind].start < l.pos {
			l.ahead[kind] = l.search(kind)
		}
		if t := l.ahead[kind]; t.start < best.start || t.start == best.start && t.end > best.end {
			best = t
		}
	}
	return best
}

func (l *lexer) search(kind tagKind) tag {
	mark := [...]string{l.VariableStart, l.BlockStart, l.CommentStart, l.LineStatement, l.LineComment}[kind]
	for from := l.pos; mark != ""; {
		i := strings.Index(l.src[from:], mark)
		if i < 0 {
			break
		}
		t := tag{kind, from + i, from + i + len(mark)}
		if kind == tagLineStatement || kind == tagLineComment {
			t.start = l.pos + len(strings.TrimRight(l.src[l.pos:t.start], " \t\v"))
		}
		if kind != tagLineStatement || l.startsLine(t.start) {
			return t
		}
		from = t.end
	}
	return tag{kind, len(l.src), len(l.src)}
}

func (l *lexer) startsLine(at int) bool { return at == 0 || l.src[at-1] == '\n' }

func (l *lexer) lineEnd() int {
	if i := strings.IndexByte(l.src[l.pos:], '\n'); i >= 0 {
		return l.pos + i
	}
	return len(l.src)
}

func (l *lexer) text(text string) {
	if text != "" {
		l.emit(tokenText, l.pos, strings.ReplaceAll(text, "\n", l.Newline))
	}
}

// textBefore emits the text up to a tag, less the space that the tag strips, and moves into the tag.
func (l *lexer) textBefore(t tag) {
	text := l.src[l.pos:t.start]
	sign, inside := l.sign(t.end)
	switch {
	case sign == '-':
		text = strings.TrimRightFunc(text, unicode.IsSpace)
	case sign != '+' && l.LstripBlocks && t.kind != tagPrint:
		line := strings.LastIndexByte(text, '\n') + 1
		if l.startsLine(l.pos+line) && strings.TrimSpace(text[line:]) == "" {
			text = text[:line]
		}
	}
	l.text(text)
	l.pos = inside
}

// sign reads the - or + that may stand at a position.
func (l *lexer) sign(at int) (sign byte, after int) {
	if at < len(l.src) && (l.src[at] == '-' || l.src[at] == '+') {
		return l.src[at], at + 1
	}
	return 0, at
}

func (l *lexer) afterSpace(at int) int {
	return len(l.src) - len(strings.TrimLeftFunc(l.src[at:], unicode.IsSpace))
}

// closing reads a closing delimiter at a position, with the space that it strips. A block's may drop a newline.
func (l *lexer) closing(at int, mark string, block bool) (after int, ok bool) {
	if sign, inside := l.sign(at); sign != 0 && strings.HasPrefix(l.src[inside:], mark) {
		if sign == '-' {
			return l.afterSpace(inside + len(mark)), true
		}
		return inside + len(mark), block
	}
	if !strings.HasPrefix(l.src[at:], mark) {
		return 0, false
	}
	after = at + len(mark)
	if block && !l.KeepBlockNewline && strings.HasPrefix(l.src[after:], "\n") {
		after++
	}
	return after, true
}

func (l *lexer) comment(t tag) {
	i := strings.Index(l.src[l.pos:], l.CommentEnd)
	if i < 0 {
		panic(syntaxError{t.start, fmt.Sprintf("this comment has no closing %s", l.CommentEnd),
			"to keep text such as ${#name} as it is, put it between {% raw %} and {% endraw %}"})
	}
	if i > 0 {
		if after, ok := l.closing(l.pos+i-1, l.CommentEnd, true); ok {
			l.pos = after
			return
		}
	}
	l.pos, _ = l.closing(l.pos+i, l.CommentEnd, true)
}

// loneWord reads the rest of a block tag that holds only word.
func (l *lexer) loneWord(at int, word string, block bool) (after int, ok bool) {
	at = l.afterSpace(at)
	if !strings.HasPrefix(l.src[at:], word) {
		return 0, false
	}
	return l.closing(l.afterSpace(at+len(word)), l.BlockEnd, block)
}

// raw reads a raw block, if the tag opens one.
func (l *lexer) raw(open tag) bool {
	body, ok := l.loneWord(l.pos, "raw", false)
	if !ok {
		return false
	}
	l.pos = body
	for from := body; ; {
		i := strings.Index(l.src[from:], l.BlockStart)
		if i < 0 {
			failAt(open.start, "this raw block has no endraw")
		}
		end := tag{tagBlock, from + i, from + i + len(l.BlockStart)}
		_, inside := l.sign(end.end)
		if after, ok := l.loneWord(inside, "endraw", true); ok {
			l.textBefore(end)
			l.pos = after
			return true
		}
		from = end.start + 1
	}
}
