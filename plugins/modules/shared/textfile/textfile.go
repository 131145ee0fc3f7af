// Package textfile reads a text file on the target for a module to edit, and writes it back. That takes one round
// trip if nothing changes, and two if something does.
package textfile

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/attrs"
	"github.com/playwarden/playwarden/plugins/modules/shared/filewrite"
	"github.com/playwarden/playwarden/sdk/module"
)

// The values of rc for a path that cannot be edited.
const (
	rcFolder  = 256
	rcMissing = 257
)

// mostSearchedWhole is the target's own limit. Past it, its error says more than that of reading the file would.
const mostSearchedWhole = 1 << 30

// Args are the options, to be embedded in a module's arguments.
type Args struct {
	filewrite.Args
	Path     string `json:"path"`
	Encoding string `json:"encoding"`
}

// File is a text file, which need not exist. A link to it is followed, and stays a link.
type File struct {
	// Text is the content as it was found. A module that treats all line ends alike may pass it through Unix.
	Text string
	// Searched is set, in place of Text, if the target has answered the search of OpenOrSearch. Quoted is its match.
	Searched *abi.TextInfo
	Quoted   string

	args    Args
	call    *module.Call
	setter  *attrs.Setter
	charset Codec
	found   *abi.File
	// unlink says that Save puts the file in the place of a link.
	unlink bool
}

// Codec is a character set. The caller finds the one that Encoding names, so that a program with no use for them
// does not carry the tables of them all.
type Codec interface {
	Decode(data []byte) (string, error)
	Encode(text string) ([]byte, error)
}

type verbatim struct{}

func (verbatim) Decode(data []byte) (string, error) { return string(data), nil }
func (verbatim) Encode(text string) ([]byte, error) { return []byte(text), nil }

// OpenOrSearch reads a file, unless the target answers a search of it. Content that is not valid in its encoding is an
// error.
func OpenOrSearch(c *module.Call, a Args, encoding Codec, search *abi.Search) (*File, error) {
	return open(c, c.Batch(), a, encoding, search)
}

// OpenBytes reads a file byte for byte, with no regard to Encoding. It sends the batch, so that what the caller has
// queued there shares the round trip.
func OpenBytes(c *module.Call, b *module.Batch, a Args) (*File, error) {
	return open(c, b, a, verbatim{}, nil)
}

func open(c *module.Call, b *module.Batch, a Args, encoding Codec, search *abi.Search) (f *File, err error) {
	f = &File{args: a, call: c, charset: encoding}
	f.setter = a.Setter(c, b)
	stat := b.Add(f.setter.Stat(a.Path, true))
	read := b.Try(abi.Op{Read: &abi.Read{Path: a.Path, Search: search}})
	if err := b.Send(); err != nil {
		return nil, err
	}
	switch f.found = stat.File; {
	case f.found.Type == abi.Absent:
		return f, nil
	case f.found.Type == abi.Directory:
		return nil, module.Fail("Path %s is a directory !", a.Path).With("rc", rcFolder)
	case read.Text != nil:
		f.Searched, f.Quoted = read.Text, string(read.Data)
		return f, nil
	case read.Error == nil:
	case read.Error.Code == abi.CodeEncoding:
		return nil, f.undecodable(fmt.Errorf("the content is not valid %s", cmp.Or(a.Encoding, "utf-8")))
	case f.found.Type != abi.Regular || read.Error.Code != abi.CodeTooLarge || search != nil && f.found.Size > mostSearchedWhole:
		return nil, read.Error
	default:
		if read.Data, err = c.ReadFile(a.Path); err != nil {
			return nil, err
		}
	}
	if f.Text, err = f.charset.Decode(read.Data); err != nil {
		return nil, f.undecodable(err)
	}
	return f, nil
}

func (f *File) undecodable(why error) error {
	return fmt.Errorf("%s cannot be edited: %w; name its character set with the parameter encoding", f.args.Path, why)
}

// Exists reports whether the file was there.
func (f *File) Exists() bool { return f.found.Type != abi.Absent }

// Found describes the file as it was, with links followed.
func (f *File) Found() *abi.File { return f.found }

// ReplaceLink makes Save put the file in the place of a link at its path, and leave what that leads to alone.
func (f *File) ReplaceLink() { f.unlink = true }

// Missing returns the failure for a file that had to be there. The noun is what the message calls it.
func (f *File) Missing(noun string) error {
	return module.Fail("%s %s does not exist !", noun, f.args.Path).With("rc", rcMissing)
}

// Saved tells what Save did, or in check mode would do.
type Saved struct {
	// Rewritten says that the content changed.
	Rewritten bool
	// Attrs is how the attributes changed.
	Attrs *attrs.Plan
	// Backup is the path of the old file's copy, if one was made.
	Backup string
	// Count is the number of replacements that SaveEdit has made.
	Count int

	file *File
	text string
}

// Keep leaves the content alone, and gives an existing file its attributes.
func (f *File) Keep() (s *Saved, err error) {
	s = &Saved{Attrs: new(attrs.Plan), file: f, text: f.Text}
	if !f.Exists() {
		return s, nil
	}
	b := f.call.Batch()
	if s.Attrs, err = f.setter.Queue(b, f.found); err != nil {
		return nil, err
	}
	return s, b.Send()
}

// Save gives the file this text and its attributes. A missing file is created, and so are its folders.
func (f *File) Save(text string) (s *Saved, err error) {
	if f.Exists() && text == f.Text {
		return f.Keep()
	}
	if f.Exists() && f.found.Type != abi.Regular {
		return nil, fmt.Errorf("%s cannot be edited, because it is not a regular file", f.args.Path)
	}
	data, err := f.charset.Encode(text)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be written: %w", f.args.Path, err)
	}
	return f.save(abi.Write{Data: data}, text)
}

// SaveEdit is Save for a file that was searched, and an edit that is known to change it.
func (f *File) SaveEdit(edit *abi.Edit) (*Saved, error) {
	return f.save(abi.Write{Join: &abi.Content{Parts: []abi.Part{{From: f.args.Path, Edit: edit}}}}, "")
}

func (f *File) save(content abi.Write, text string) (s *Saved, err error) {
	s = &Saved{Rewritten: true, Attrs: new(attrs.Plan), file: f, text: text}
	old := f.found
	if !f.Exists() {
		if f.call.Check {
			return s, nil // Its owner may be one that an earlier task would have created.
		}
		old = f.setter.Blank(f.args.Path, abi.Regular)
	}
	if s.Attrs, err = f.setter.Plan(old); err != nil || f.call.Check {
		return s, err
	}
	return s, f.write(content, s)
}

func (f *File) write(content abi.Write, s *Saved) error {
	path := cmp.Or(f.found.Real, f.args.Path)
	if f.unlink {
		path = f.args.Path
	}
	content.Path = path
	op, err := f.args.Op(f.setter, f.found, content)
	if err != nil {
		return err
	}
	if w := op.Write; f.unlink && f.Exists() && f.found.Real != "" { // A link has no owner or mode worth keeping.
		w.Mode, w.UID, w.GID = cmp.Or(w.Mode, &f.found.Mode), cmp.Or(w.UID, &f.found.UID), cmp.Or(w.GID, &f.found.GID)
	}
	b := f.call.Batch()
	if !f.Exists() {
		b.Add(abi.Op{Mkdir: &abi.Mkdir{Path: filewrite.Folder(path), Parents: true}})
	}
	written := b.Try(op)
	if err := b.Send(); err != nil {
		return module.Fail("Error creating the folder of %s: %w", path, err)
	}
	if written.Error != nil && written.Error.Code == abi.CodeEncoding {
		return fmt.Errorf("%s cannot be written: %w", f.args.Path, written.Error)
	}
	if err := filewrite.Explain(written); err != nil {
		return err
	}
	s.Backup, s.Count = written.Path, written.Count
	return f.setter.Finish(path)
}

// Result reports the edit, with msg as the account of a change to the content.
func (s *Saved) Result(msg string) *module.Result {
	var parts []string
	if s.Rewritten {
		parts = append(parts, msg)
	}
	if s.Attrs.Changes() {
		parts = append(parts, "ownership, perms or SE linux context changed")
	}
	r := &module.Result{Changed: len(parts) > 0}
	return r.Msg(strings.Join(parts, " and "))
}

// Diffs describes the change to the content, which is left blank outside diff mode, and that to the attributes.
func (s *Saved) Diffs() []module.Diff {
	header := s.file.args.Path + " (content)"
	content := module.Diff{Before: "", After: "", BeforeHeader: header, AfterHeader: header}
	if s.file.call.Diff {
		content.Before, content.After = s.file.Text, s.text
	}
	if s.file.call.Check && !s.file.Exists() {
		return []module.Diff{content}
	}
	header = s.file.args.Path + " (file attributes)"
	attributes := module.Diff{BeforeHeader: header, AfterHeader: header}
	if s.Attrs.Changes() {
		attributes.Before, attributes.After = &s.Attrs.Before, &s.Attrs.After
	}
	return []module.Diff{content, attributes}
}
