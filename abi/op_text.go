package abi

// A text file can be searched and edited where it is: Read.Search looks for a match, Preview tells what an Edit would
// do, and a Write of a Part with that Edit does it. Offsets count the bytes of the decoded text, in UTF-8.

// Decoding says how a file becomes a text.
type Decoding struct {
	// Charset holds the character of each of the 256 bytes, with U+FFFD for a byte that has none. The default is UTF-8.
	Charset string `json:"charset,omitempty"`
	// Unix turns each CRLF and each lone CR into LF. An edited file stays so.
	Unix bool `json:"unix,omitempty"`
}

// CodeEncoding says that a file is not valid in its Charset, or that the Charset lacks a character of an edit.
const CodeEncoding Code = "encoding"

// Stretch is a part of a text. Without To, it ends where the text does.
type Stretch struct {
	From int64  `json:"from,omitempty"`
	To   *int64 `json:"to,omitempty"`
}

// Pattern is a regular expression of Python's, and what it is applied to.
type Pattern struct {
	Regexp string `json:"regexp"`
	// Multiline and DotAll are Python's flags.
	Multiline bool `json:"multiline,omitempty"`
	DotAll    bool `json:"dot_all,omitempty"`
	In        Unit `json:"in,omitempty"`
}

// Unit is what a pattern is applied to. A line ends with LF, CRLF or a lone CR, and includes that.
type Unit string

// The units. With the last two, a match is the whole line.
const (
	// InText takes the stretch for the whole text.
	InText Unit = ""
	// InLines searches each line that the stretch has a part of.
	InLines Unit = "lines"
	// InLineStarts is InLines for a pattern that must match at the start of the line.
	InLineStarts Unit = "line_starts"
)

// Query asks for the first match in a stretch.
type Query struct {
	Pattern
	Stretch
	// Last asks for the last line that matches. Except is a line, without its LF, that does not count.
	Last   bool    `json:"last,omitempty"`
	Except *string `json:"except,omitempty"`
	// Group, for InText, names a group to take for the match. If that takes no part, its offsets are -1.
	Group string `json:"group,omitempty"`
	// Quote asks for the text of the match, in Reply.Data.
	Quote bool `json:"quote,omitempty"`
}

// Search has a Read of a regular file answered with Reply.Text, and without the file's content. A plan ignores it.
type Search struct {
	Decoding
	Query
	// Above is the size up to which the file is read as usual.
	Above int64 `json:"above,omitempty"`
	// Early ends the reading once the answer is known. The reply then has neither Size nor Seen.
	Early bool `json:"early,omitempty"`
}

// Edit puts Text in the place of a stretch.
type Edit struct {
	Decoding
	Stretch
	Text string `json:"text,omitempty"`
	// EndLine puts LF before Text, unless the stretch starts the text or comes after LF.
	EndLine bool `json:"end_line,omitempty"`
	// Each, if set, has only its matches in the stretch replaced, from the offset Skip on. For InText, Text is then a
	// template as for Python's re.sub.
	Each *Pattern `json:"each,omitempty"`
	Skip int64    `json:"skip,omitempty"`
	// Seen, if set, fails the operation with CodeChanged unless the file still starts with those bytes.
	Seen *Seen `json:"seen,omitempty"`
}

// Seen stands for the bytes that a file had.
type Seen struct {
	Size  int64  `json:"size"`
	CRC32 uint32 `json:"crc32"`
}

// CodeChanged says that a file is no longer what an Edit was made for.
const CodeChanged Code = "changed"

// Preview tells what an edit would make of a file: Reply.Count, and Differs in Reply.Text. A plan answers CodeUnknown.
type Preview struct {
	Path string `json:"path"`
	Edit Edit   `json:"edit"`
	// Brief stops at the first difference, so the count may be too low.
	Brief bool `json:"brief,omitempty"`
	// Excerpts asks for those.
	Excerpts bool `json:"excerpts,omitempty"`
}

// TextInfo answers a Search or a Preview.
type TextInfo struct {
	// Match is nil if there is none.
	Match *Span `json:"match,omitempty"`
	// Size is that of the text.
	Size int64 `json:"size,omitempty"`
	Seen *Seen `json:"seen,omitempty"`

	// Differs says that the edited text is another one.
	Differs bool `json:"differs,omitempty"`
	// Excerpts holds the first changes. More says that there are others.
	Excerpts []Excerpt `json:"excerpts,omitempty"`
	More     bool      `json:"more,omitempty"`
}

// Span is where a match is.
type Span struct {
	Start int64 `json:"start"`
	End   int64 `json:"end"`
}

// Excerpt is the lines that an edit changes, with a few around them. Line counts from 1, in the old text.
type Excerpt struct {
	Line   int    `json:"line"`
	Before string `json:"before"`
	After  string `json:"after"`
}
