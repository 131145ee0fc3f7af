package jinja

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// headerMark opens a first line that changes the template's Syntax.
const headerMark = "#jinja2:"

// Syntax is how a template is written. The zero value is Ansible's default, and so is each empty string.
type Syntax struct {
	BlockStart, BlockEnd       string
	VariableStart, VariableEnd string
	CommentStart, CommentEnd   string
	LineStatement, LineComment string
	// Newline replaces each line ending of the template's own text.
	Newline string
	// KeepBlockNewline is the opposite of trim_blocks.
	KeepBlockNewline    bool
	LstripBlocks        bool
	KeepTrailingNewline bool
}

// SyntaxOptions are the names that Set takes.
var SyntaxOptions = []string{
	"block_start_string", "block_end_string", "variable_start_string", "variable_end_string",
	"comment_start_string", "comment_end_string", "line_statement_prefix", "line_comment_prefix",
	"newline_sequence", "trim_blocks", "lstrip_blocks", "keep_trailing_newline",
}

// Set changes an option, by the name that the template module and the #jinja2: header give it.
func (s *Syntax) Set(name string, v any) error {
	texts := map[string]*string{
		"block_start_string": &s.BlockStart, "block_end_string": &s.BlockEnd,
		"variable_start_string": &s.VariableStart, "variable_end_string": &s.VariableEnd,
		"comment_start_string": &s.CommentStart, "comment_end_string": &s.CommentEnd,
		"line_statement_prefix": &s.LineStatement, "line_comment_prefix": &s.LineComment,
		"newline_sequence": &s.Newline,
	}
	flags := map[string]*bool{
		"trim_blocks": &s.KeepBlockNewline, "lstrip_blocks": &s.LstripBlocks, "keep_trailing_newline": &s.KeepTrailingNewline,
	}
	if field, ok := texts[name]; ok {
		text, ok := v.(string)
		if !ok && v != nil {
			return fmt.Errorf("%s must be a string, not %s", name, value.Repr(v))
		}
		*field = text
		return nil
	}
	field, ok := flags[name]
	if !ok {
		return diag.Errorf(diag.Pos{}, "there is no template option %q", name).Suggest(name, SyntaxOptions)
	}
	on, ok := v.(bool)
	if !ok {
		return fmt.Errorf("%s must be True or False, not %s", name, value.Repr(v))
	}
	*field = on != (name == "trim_blocks")
	return nil
}

// complete returns s with its defaults filled in.
func (s Syntax) complete() (Syntax, error) {
	s.BlockStart, s.BlockEnd = cmp.Or(s.BlockStart, "{%"), cmp.Or(s.BlockEnd, "%}")
	s.VariableStart, s.VariableEnd = cmp.Or(s.VariableStart, "{{"), cmp.Or(s.VariableEnd, "}}")
	s.CommentStart, s.CommentEnd = cmp.Or(s.CommentStart, "{#"), cmp.Or(s.CommentEnd, "#}")
	s.Newline = cmp.Or(s.Newline, "\n")
	switch {
	case s.BlockStart == s.VariableStart || s.BlockStart == s.CommentStart || s.VariableStart == s.CommentStart:
		return s, errors.New("blocks, variables and comments must each start with a different string")
	case s.Newline != "\n" && s.Newline != "\r" && s.Newline != "\r\n":
		return s, fmt.Errorf(`newline_sequence must be \n, \r or \r\n, not %q`, s.Newline)
	}
	return s, nil
}

// marks reports whether text holds anything but literal text. s must be complete.
func (s Syntax) marks(text string) bool {
	for _, mark := range []string{s.BlockStart, s.VariableStart, s.CommentStart, s.LineStatement, s.LineComment} {
		if mark != "" && strings.Contains(text, mark) {
			return true
		}
	}
	return false
}

// readHeader applies the #jinja2: line that text starts with, and returns that line's length.
func (s *Syntax) readHeader(text string) (int, error) {
	line, _, found := strings.Cut(text, "\n")
	if !found {
		return 0, errors.New("the #jinja2: header must end with a newline")
	}
	for pair := range strings.SplitSeq(line[len(headerMark):], ",") {
		name, literal, found := strings.Cut(pair, ":")
		if !found {
			return 0, diag.Errorf(diag.Pos{}, "the #jinja2: header has %q where it needs name:value", strings.TrimSpace(pair)).
				WithHint("write it like #jinja2: trim_blocks: False, lstrip_blocks: True")
		}
		v, err := headerValue(strings.TrimSpace(literal))
		if err == nil {
			err = s.Set(strings.TrimSpace(name), v)
		}
		if err != nil {
			return 0, fmt.Errorf("in the #jinja2: header: %w", err)
		}
	}
	return len(line) + 1, nil
}

func headerValue(literal string) (any, error) {
	switch {
	case literal == "True" || literal == "False":
		return literal == "True", nil
	case literal == "None":
		return nil, nil
	case literal != "" && isQuote(literal[0]) && quotedLength(literal) == len(literal):
		return unescape(literal[1 : len(literal)-1])
	}
	return nil, fmt.Errorf("%q is not True, False, None or a quoted string", literal)
}
