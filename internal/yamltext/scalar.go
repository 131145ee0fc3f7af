package yamltext

import (
	"slices"
	"strconv"
	"strings"
)

func isBreak(r rune) bool { return r == '\n' || r == '\r' || r == 0x85 || r == 0x2028 || r == 0x2029 }

// blankAt reports whether there is white space at i, or nothing.
func blankAt(text []rune, i int) bool {
	return i < 0 || i >= len(text) || text[i] == ' ' || text[i] == '\t' || text[i] == 0 || isBreak(text[i])
}

func spaceAt(text []rune, i int) bool { return i >= 0 && i < len(text) && text[i] == ' ' }

func breakAt(text []rune, i int) bool { return i >= 0 && i < len(text) && isBreak(text[i]) }

// needsEscape reports whether only double quotes can hold a character.
func (e *emitter) needsEscape(r rune) bool {
	wide := r >= 0xa0 && r <= 0xd7ff || r >= 0xe000 && r <= 0xfffd && r != 0xfeff
	return r != '\n' && (r < ' ' || r > '~') && (e.ASCII || !wide)
}

// holds says which styles can hold a text. Double quotes always can.
type holds struct{ plain, single, block bool }

func (e *emitter) analyse(text []rune) holds {
	last := len(text) - 1
	h := holds{plain: !spaceAt(text, 0) && !spaceAt(text, last), single: true, block: last >= 0 && !spaceAt(text, last)}
	for i, r := range text {
		switch {
		case e.needsEscape(r), isBreak(r) && spaceAt(text, i-1):
			return holds{}
		case r == ' ' && breakAt(text, i-1):
			h.plain, h.single = false, false
		case isBreak(r), e.isIndicator(text, i):
			h.plain = false
		}
	}
	return h
}

// isIndicator reports whether a character would mean something in a plain scalar.
func (e *emitter) isIndicator(text []rune, i int) bool {
	r := text[i]
	switch {
	case e.flowLevel > 0 && strings.ContainsRune(",?[]{}:", r), r == ':' && blankAt(text, i+1), r == '#' && blankAt(text, i-1):
		return true
	case i > 0:
		return false
	}
	start := string(text[:min(3, len(text))])
	return strings.ContainsRune(",[]{}&*!|>'\"%@`", r) || (r == '-' || r == '?') && blankAt(text, 1) || start == "---" || start == "..."
}

func (e *emitter) styleOf(n *Node, text []rune, isKey bool) byte {
	h, style := e.analyse(text), n.Style
	if style == 0 {
		misread := n.Tag == "" && (ImplicitTag(n.Text) != "" || n.Text == "<<" || n.Text == "=")
		if h.plain && !misread {
			return 0
		}
		style = '\''
	}
	if style == '\'' && h.single || style != '\'' && h.block && e.flowLevel == 0 && !isKey {
		return style
	}
	return '"'
}

func (e *emitter) scalar(n *Node, isKey bool) {
	text := []rune(n.Text)
	style := e.styleOf(n, text, isKey)
	switch {
	case n.Tag == "":
	case n.Tag != ImplicitTag(n.Text):
		e.token(n.Tag)
	case style != 0:
		e.token("!")
	}
	switch style {
	case 0:
		e.token("")
		e.flowing(text, !isKey, false)
		e.attach("")
	case '\'':
		e.token("'")
		e.flowing(text, !isKey, true)
		e.attach("'")
	case '"':
		e.token(`"`)
		e.escaped(text, !isKey)
		e.attach(`"`)
	default:
		e.block(text, style)
	}
}

// wrapsAt reports whether a line break may replace the character at i, and should.
func (e *emitter) wrapsAt(text []rune, i int) bool {
	return text[i] == ' ' && e.column > e.Width && i > 0 && i < len(text)-1 && text[i-1] != ' '
}

func (e *emitter) lineBreak(r rune) {
	e.out.WriteRune(r)
	e.column, e.indenting = 0, true
}

func (e *emitter) character(r rune) {
	e.out.WriteRune(r)
	e.column++
	e.indenting = false
}

// flowing writes the text of a plain or a single-quoted scalar.
func (e *emitter) flowing(text []rune, wrap, quoted bool) {
	for i, r := range text {
		switch {
		case wrap && e.wrapsAt(text, i) && !spaceAt(text, i+1):
			e.freshLine()
		case isBreak(r):
			if r == '\n' && !breakAt(text, i-1) {
				e.newline()
			}
			if e.lineBreak(r); !breakAt(text, i+1) {
				e.freshLine()
			}
		case quoted && r == '\'':
			e.attach("''")
		default:
			e.character(r)
		}
	}
}

var shortEscapes = map[rune]string{
	0: `\0`, 7: `\a`, 8: `\b`, 9: `\t`, 10: `\n`, 11: `\v`, 12: `\f`, 13: `\r`, 27: `\e`,
	'"': `\"`, '\\': `\\`, 0x85: `\N`, 0xa0: `\_`, 0x2028: `\L`, 0x2029: `\P`,
}

func escape(r rune) string {
	if short, ok := shortEscapes[r]; ok {
		return short
	}
	prefix, width := `\U`, 8
	if r <= 0xff {
		prefix, width = `\x`, 2
	} else if r <= 0xffff {
		prefix, width = `\u`, 4
	}
	digits := strings.ToUpper(strconv.FormatInt(int64(r), 16))
	return prefix + strings.Repeat("0", width-len(digits)) + digits
}

// escaped writes the text of a double-quoted scalar.
func (e *emitter) escaped(text []rune, wrap bool) {
	for i, r := range text {
		switch {
		case e.needsEscape(r) || isBreak(r) || r == '"' || r == '\\':
			e.attach(escape(r))
		case wrap && e.wrapsAt(text, i):
			if e.freshLine(); spaceAt(text, i+1) {
				e.attach(`\`)
			}
		default:
			e.character(r)
		}
	}
}

// block writes a literal or a folded scalar.
func (e *emitter) block(text []rune, style byte) {
	header, last := string(style), len(text)-1
	if spaceAt(text, 0) || breakAt(text, 0) {
		header += strconv.Itoa(e.Indent)
	}
	keep := breakAt(text, last) && (last == 0 || breakAt(text, last-1))
	if keep {
		header += "+"
	} else if !breakAt(text, last) {
		header += "-"
	}
	e.token(header)
	e.lineBreak('\n')
	e.spaced, e.keepsBreaks = true, keep
	folds := false // whether a reader would join this line to the next
	for i, r := range text {
		if isBreak(r) {
			if next := slices.IndexFunc(text[i:], func(r rune) bool { return !isBreak(r) }); folds && r == '\n' && next >= 0 && !blankAt(text, i+next) {
				e.newline()
			}
			e.lineBreak(r)
			folds = false
			continue
		}
		starts := i == 0 || breakAt(text, i-1)
		if starts {
			e.freshLine()
			folds = style == '>' && !blankAt(text, i)
		}
		if style == '>' && !starts && r == ' ' && !spaceAt(text, i+1) && e.column > e.Width {
			e.freshLine()
		} else {
			e.character(r)
		}
	}
}
