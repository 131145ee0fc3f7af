package yaml

import (
	"strings"
	"unicode"
	"unicode/utf8"

	goyaml "gopkg.in/yaml.v3"
)

// simpleFrom is the size from which a text is tried as simple YAML. Below it the library is quick enough.
const simpleFrom = 256 << 10

// simpleReader makes the library's nodes, several times as fast, of the YAML that big inventories are written in:
// mappings and lists whose scalars and brackets end on their line, without anchors, tags or escapes. At anything else,
// mistakes included, it gives up, and the library reads the whole text.
type simpleReader struct {
	rest string
	// line is the present one, at is the place in it, and indent is that of its entry, or -1 after the last line.
	line               string
	number, at, indent int
	depth              int
	gaveUp             bool
	spare              []goyaml.Node
}

// readSimple returns the text's one document, or nil if that is not simple.
func readSimple(text string) *goyaml.Node {
	if strings.ContainsFunc(text, func(r rune) bool {
		return r < ' ' && r != '\n' || r > '~' && (!unicode.IsPrint(r) || r == utf8.RuneError)
	}) {
		return nil
	}
	r := &simpleReader{rest: text}
	if r.nextLine(); r.line == "---" {
		r.nextLine()
	}
	if top := r.block(); !r.gaveUp && r.indent < 0 {
		return &goyaml.Node{Kind: goyaml.DocumentNode, Content: []*goyaml.Node{top}}
	}
	return nil
}

func (r *simpleReader) require(ok bool) { r.gaveUp = r.gaveUp || !ok }

// nextLine moves to the first word of the next line that is more than a comment.
func (r *simpleReader) nextLine() {
	const maxLine = 4096
	for r.rest != "" {
		r.line, r.rest, _ = strings.Cut(r.rest, "\n")
		r.number, r.at = r.number+1, 0
		if !r.atEnd() {
			r.indent = r.at
			r.require(len(r.line) <= maxLine)
			return
		}
	}
	r.line, r.at, r.indent = "", 0, -1
}

// peek returns a byte from here on. Past the end of the line that is a space.
func (r *simpleReader) peek(ahead int) byte {
	if r.at+ahead < len(r.line) {
		return r.line[r.at+ahead]
	}
	return ' '
}

// atEnd passes over spaces, and reports whether at most a comment is left.
func (r *simpleReader) atEnd() bool {
	for r.at < len(r.line) && r.line[r.at] == ' ' {
		r.at++
	}
	return r.at == len(r.line) || r.line[r.at] == '#' && (r.at == 0 || r.line[r.at-1] == ' ')
}

// atMark reports whether a dash or a colon comes next, with a space after it.
func (r *simpleReader) atMark(mark byte) bool { return r.peek(0) == mark && r.peek(1) == ' ' }

func (r *simpleReader) node(kind goyaml.Kind) *goyaml.Node {
	if len(r.spare) == 0 {
		r.spare = make([]goyaml.Node, 128)
	}
	node := &r.spare[0]
	r.spare = r.spare[1:]
	node.Kind, node.Line, node.Column = kind, r.number, utf8.RuneCountInString(r.line[:r.at])+1
	return node
}

func (r *simpleReader) nest() {
	const maxNesting = 100
	r.depth++
	r.require(r.depth < maxNesting)
}

func (r *simpleReader) block() *goyaml.Node {
	r.nest()
	defer func() { r.depth-- }()
	indent := r.indent
	r.require(indent >= 0)
	if r.atMark('-') {
		list := r.node(goyaml.SequenceNode)
		for !r.gaveUp && r.indent == indent && r.atMark('-') {
			list.Content = append(list.Content, r.item())
		}
		r.require(r.indent <= indent)
		return list
	}
	mapping := r.node(goyaml.MappingNode)
	for !r.gaveUp && r.indent == indent {
		key := r.key(false)
		mapping.Content = append(mapping.Content, key, r.value(indent))
	}
	r.require(r.indent < indent)
	return mapping
}

// item reads what follows a dash: a value, or a mapping that starts on this line.
func (r *simpleReader) item() *goyaml.Node {
	r.at++
	r.require(!r.atEnd())
	start := r.at
	item := r.inline(false)
	if r.atMark(':') {
		r.at, r.indent = start, start
		return r.block()
	}
	r.require(r.atEnd())
	r.nextLine()
	return item
}

func (r *simpleReader) key(inFlow bool) *goyaml.Node {
	const maxKey = 1000
	start := r.at
	key := r.scalar(inFlow)
	if r.require(r.atMark(':') && r.at-start < maxKey); !r.gaveUp {
		r.at++
	}
	return key
}

// value reads what follows the colon of a key that has this indent.
func (r *simpleReader) value(indent int) *goyaml.Node {
	colon := r.at
	if !r.atEnd() {
		value := r.inline(false)
		r.require(r.atEnd())
		r.nextLine()
		return value
	}
	r.at = colon
	null := r.node(goyaml.ScalarNode)
	if r.nextLine(); r.indent > indent || r.indent == indent && r.atMark('-') {
		return r.block()
	}
	return null
}

// inline reads a scalar, or brackets with all that they hold.
func (r *simpleReader) inline(inFlow bool) *goyaml.Node {
	kind, closer := goyaml.SequenceNode, byte(']')
	if r.peek(0) == '{' {
		kind, closer = goyaml.MappingNode, '}'
	} else if r.peek(0) != '[' {
		return r.scalar(inFlow)
	}
	r.nest()
	node := r.node(kind)
	node.Style = goyaml.FlowStyle
	for r.at++; !r.gaveUp && !r.atEnd() && r.peek(0) != closer; {
		if kind == goyaml.MappingNode {
			node.Content = append(node.Content, r.key(true))
			r.require(!r.atEnd())
		}
		node.Content = append(node.Content, r.inline(true))
		if r.atEnd() || r.peek(0) != ',' {
			break
		}
		r.at++
	}
	if r.require(r.peek(0) == closer); !r.gaveUp {
		r.at++
	}
	r.depth--
	return node
}

func (r *simpleReader) scalar(inFlow bool) *goyaml.Node {
	node, first := r.node(goyaml.ScalarNode), r.peek(0)
	if first == '"' || first == '\'' {
		text, _, closed := strings.Cut(r.line[r.at+1:], string(first))
		node.Value, node.Style = text, goyaml.SingleQuotedStyle
		if first == '"' {
			node.Style = goyaml.DoubleQuotedStyle
		}
		if r.require(closed && (first == '\'' || !strings.Contains(text, `\`))); !r.gaveUp {
			r.at += len(text) + 2
		}
		return node
	}
	r.require(isWordByte(first) || (first == '-' || first == '.') && isWordByte(r.peek(1)))
	start := r.at
	for ; r.at < len(r.line); r.at++ {
		c := r.line[r.at]
		if c == ':' && (r.peek(1) == ' ' || inFlow && !isWordByte(r.peek(1))) || c == ' ' && r.peek(1) == '#' ||
			inFlow && strings.IndexByte(",[]{}?", c) >= 0 {
			break
		}
	}
	node.Value = strings.TrimRight(r.line[start:r.at], " ")
	return node
}

func isWordByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '/' <= c && c <= '9' || c == '_' || c >= '~'
}
