package yaml

import (
	"reflect"
	"regexp"
	"strings"

	goyaml "gopkg.in/yaml.v3"

	"github.com/playwarden/playwarden/host/internal/base/diag"
)

const quoteTemplateHint = `a value that starts with {{ needs quotes around all of it, as in "{{ name }}"`

// syntaxProblem is a complaint of the library.
type syntaxProblem struct {
	what string
	// at is where reading stopped, and start is where the construct that was being read began.
	at, start diag.Pos
}

var libraryPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)

func problemOf(decoder *goyaml.Decoder, err error) *syntaxProblem {
	p := &syntaxProblem{what: libraryPrefix.ReplaceAllString(err.Error(), "")}
	if strings.HasPrefix(p.what, "unknown anchor") {
		p.what, p.at = "an alias names an anchor that is not defined above it", mark(decoder, "event", "start_mark")
		return p
	}
	p.at, p.start = mark(decoder, "parser", "problem_mark"), mark(decoder, "parser", "context_mark")
	return p
}

// mark reads a position from the decoder's private state. The library's messages have no column, and their line is
// often that of the enclosing mapping, far from the mistake.
func mark(decoder *goyaml.Decoder, owner, name string) diag.Pos {
	var numbers [2]int32
	for i, last := range []string{"line", "column"} {
		field := reflect.ValueOf(decoder)
		for _, step := range []string{"parser", owner, name, last} {
			if field = reflect.Indirect(field); field.Kind() != reflect.Struct {
				return diag.Pos{}
			}
			field = field.FieldByName(step)
		}
		if !field.CanInt() {
			return diag.Pos{}
		}
		numbers[i] = int32(field.Int()) + 1
	}
	return diag.Pos{Line: numbers[0], Col: numbers[1]}
}

// explanations put the library's complaints in a user's terms.
var explanations = []struct {
	complaint, msg, hint string
	// atStart says that the mistake is where the construct began.
	atStart bool
}{
	{"mapping values are not allowed", "a colon is not allowed here",
		`put quotes around a value that holds ": ", and check that this line is indented like its neighbours`, false},
	{"did not find expected key", "expected the next key of a mapping", "check that this line is indented like its neighbours", false},
	{"did not find expected '-'", "expected the next item of a list", "check that this line is indented like its neighbours", false},
	{"block sequence entries are not allowed", "a list cannot start here", "start the list on a new line, or put quotes around the value", false},
	{"could not find expected ':'", "expected a key and a colon", `a key needs ": " after it, with the space`, true},
	{"did not find expected ',' or ']'", "this [ is not closed", "add the ], and put quotes around items that hold brackets or colons", true},
	{"did not find expected ',' or '}'", "this { is not closed", "add the }, and put quotes around values that hold brackets or colons", true},
	{"found unexpected end of stream", "this quote is not closed", "add the closing quote", true},
	{"found unexpected document indicator", "this quote is not closed", "add the closing quote", true},
	{"found unknown escape character", "unknown escape in double quotes", "use single quotes, or write the backslash twice", false},
	{"found character that cannot start any token", "a value cannot start with this character", "put quotes around the value", false},
	{"did not find expected alphabetic or numeric", "* and & start an alias and an anchor, which need a name", "put quotes around the value", true},
	{"an alias names", "", "if the * is part of the text, put quotes around the value", false},
	{"exceeded max depth", "the data is nested too deeply", "", false},
}

// hasNoBreakSpace matches a line that has one where YAML needs a plain space.
var hasNoBreakSpace = regexp.MustCompile(`^[ -]*([^\s"'#:]+:)?\x{a0}`)

const noBreakHint = "this line or the one above has a no-break space, as text from a web page does; type a plain one"

// mistakes are recognised by the look of the line, whatever the complaint.
var mistakes = []struct {
	line *regexp.Regexp
	hint string
}{
	{regexp.MustCompile(`^[ -]*\t`), "this line is indented with a tab; YAML allows only spaces"},
	{hasNoBreakSpace, noBreakHint},
	{regexp.MustCompile("^```"), "this is a Markdown fence, and no part of the YAML; remove it"},
	{regexp.MustCompile(`^(<<<<<<<|=======|>>>>>>>)`), "the file holds an unresolved merge conflict"},
	{regexp.MustCompile(`^[\s-]*([^\s"':]+:\s+)?\{[{%]`), quoteTemplateHint},
	{regexp.MustCompile(`^[\s-]*([^\s"':]+:\s+)?("[^"\\]*"|'[^']*')\s*[^\s#:]`),
		"a value that starts with a quote must end with it; put the other kind of quotes around all of it"},
}

func (b *builder) explain(p *syntaxProblem, text string) error {
	if strings.Contains(p.what, "control characters") {
		at := max(strings.IndexFunc(text, func(r rune) bool { return !printable(r) }), 0)
		return diag.Errorf(b.posAt(text, at), "invalid YAML: a control character is not allowed").
			WithHint(`remove it, or write it as an escape such as "\e" in double quotes`)
	}
	problem := &diag.Error{Pos: p.at, Msg: p.what}
	for _, e := range explanations {
		if !strings.HasPrefix(p.what, e.complaint) {
			continue
		}
		if problem.Hint = e.hint; e.msg != "" {
			problem.Msg = e.msg
		}
		if e.atStart {
			problem.Pos = p.start
		}
	}
	if lines := strings.Split(text, "\n"); problem.Pos.Line > 0 && int(problem.Pos.Line) <= len(lines) {
		for _, mistake := range mistakes {
			if mistake.line.MatchString(lines[problem.Pos.Line-1]) {
				problem.Hint = mistake.hint
				break
			}
		}
		// The parser takes such a line for plain text, and trips over the next.
		if problem.Pos.Line > 1 && hasNoBreakSpace.MatchString(lines[problem.Pos.Line-2]) {
			problem.Hint = noBreakHint
		}
	}
	problem.Pos.File, problem.Msg = b.file, "invalid YAML: "+problem.Msg
	return problem
}
