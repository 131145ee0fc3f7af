package main

import (
	"fmt"
	"reflect"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/python/charset"
	"github.com/playwarden/playwarden/internal/textedit"
	"github.com/playwarden/playwarden/plugins/modules/shared/textfile"
	"github.com/playwarden/playwarden/sdk/module"
)

const (
	// mostRead is the size of the largest file that is read to be edited. A larger one stays on the target, which takes
	// a round trip for each question about it.
	mostRead = 256 << 10
	// editAttempts is how often an edit is tried on a file that another program keeps rewriting.
	editAttempts = 3
)

// document is a text file that is being edited, in the module's memory or on the target.
type document struct {
	*textfile.File
	call *module.Call
	path string
	// opening is the search that the file was opened with.
	opening abi.Search
	// before is the text of a file that was read, as the edit sees it, and after what the edit has made of it.
	before, after string
	// preview is what the target has said of the edit, if it was asked.
	preview *abi.TextInfo
}

// editText opens a file for edit. With unix, that sees every line end as LF. Its first query costs no round trip.
func editText(c *module.Call, a textfile.Args, unix bool, first abi.Query, edit func(*document) (*module.Result, error)) (*module.Result, error) {
	encoding, err := charset.Find(a.Encoding)
	if err != nil {
		return nil, err
	}
	decoding, onTarget := decodingOf(encoding, unix)
	opening := abi.Search{Decoding: decoding, Query: first, Above: mostRead}
	if c.Diff {
		opening.Above = diffLimit // The engine shows no diff of a longer text, but does show excerpts.
	}
	if _, err := textedit.Compile(&first.Pattern); err != nil { // It is reported once the file has been found.
		opening.Query = abi.Query{Pattern: anyLine}
	}
	var search *abi.Search
	if onTarget {
		search = &opening
	}
	for attempt := 1; ; attempt++ {
		file, err := textfile.OpenOrSearch(c, a, codecOf(encoding), search)
		if err != nil {
			return nil, err
		}
		d := &document{File: file, call: c, path: a.Path, opening: opening, before: file.Text}
		if unix {
			d.before = textfile.Unix(file.Text)
		}
		r, err := edit(d)
		if !module.Is(err, abi.CodeChanged) || attempt == editAttempts {
			return r, err
		}
	}
}

// decodingOf reports whether the target can decode an encoding, and how.
func decodingOf(encoding charset.Charset, unix bool) (d abi.Decoding, possible bool) {
	d = abi.Decoding{Charset: encoding.Table(), Unix: unix}
	return d, d.Charset != "" || encoding.IsUTF8()
}

// size returns that of the text.
func (d *document) size() int64 {
	if d.Searched != nil {
		return d.Searched.Size
	}
	return int64(len(d.before))
}

// match is what a query has found. It has its text if the query says Quote.
type match struct {
	abi.Span
	text string
}

// find returns the match of a query, whose pattern is from an option, or nil.
func (d *document) find(option string, q abi.Query) (*match, error) {
	if _, err := textedit.Compile(&q.Pattern); err != nil {
		return nil, fmt.Errorf("%s: %w", option, err)
	}
	span, text, err := d.answer(q)
	if err != nil || span == nil {
		return nil, err
	}
	return &match{*span, text}, nil
}

func (d *document) answer(q abi.Query) (*abi.Span, string, error) {
	if d.Searched == nil {
		return textedit.Find(textedit.Held(d.before), &q)
	}
	if reflect.DeepEqual(q, d.opening.Query) {
		return d.Searched.Match, d.Quoted, nil
	}
	reply, err := d.call.Do(abi.Op{Read: &abi.Read{Path: d.path, Search: &abi.Search{Decoding: d.opening.Decoding, Query: q, Early: true}}})
	if err == nil && reply.Text == nil {
		err = &abi.Error{Code: abi.CodeChanged, Message: d.path + " was emptied by another program while it was being edited"}
	}
	if err != nil {
		return nil, "", err
	}
	return reply.Text.Match, string(reply.Data), nil
}

// change makes an edit, and gives the file its attributes. Differs says that the edit is known to change the text.
func (d *document) change(edit abi.Edit, differs bool) (saved *textfile.Saved, err error) {
	if d.Searched != nil {
		return d.changeOnTarget(edit, differs)
	}
	var after strings.Builder
	after.Grow(len(d.before) + len(d.before)/8 + len(edit.Text) + 1) // Growing by steps takes several times the memory.
	count, err := textedit.Apply(textedit.Held(d.before), &edit, &after)
	d.after = after.String()
	switch {
	case err != nil:
		return nil, err
	case d.Exists() && d.after == d.before:
		return d.Keep()
	}
	saved, err = d.Save(d.after)
	if err == nil {
		saved.Count = count
	}
	return saved, err
}

func (d *document) changeOnTarget(edit abi.Edit, differs bool) (*textfile.Saved, error) {
	edit.Decoding, edit.Seen = d.opening.Decoding, d.Searched.Seen
	// In check mode, no write tells the number of replacements.
	needsCount, count := d.call.Check && edit.Each != nil, 0
	if !differs || needsCount || d.call.Diff {
		brief := !needsCount && !d.call.Diff
		reply, err := d.call.Do(abi.Op{Preview: &abi.Preview{Path: d.path, Edit: edit, Brief: brief, Excerpts: d.call.Diff}})
		if err != nil {
			return nil, err
		}
		if !reply.Text.Differs {
			return d.Keep()
		}
		d.preview, count = reply.Text, reply.Count
	}
	saved, err := d.SaveEdit(&edit)
	if err == nil && d.call.Check {
		saved.Count = count
	}
	return saved, err
}

// shown returns the diffs for a result. For a file that has stayed on the target, excerpts take the place of the first,
// which is about the content.
func (d *document) shown(diffs []module.Diff) []module.Diff {
	if d.preview == nil || !d.call.Diff {
		return diffs
	}
	var excerpts []module.Diff
	for _, e := range d.preview.Excerpts {
		header := fmt.Sprintf("%s (content from line %d)", d.path, e.Line)
		excerpts = append(excerpts, module.Diff{Before: e.Before, After: e.After, BeforeHeader: header, AfterHeader: header})
	}
	if d.preview.More {
		excerpts = append(excerpts, module.Diff{Prepared: d.path + " has more changes than a diff shows\n"})
	}
	return append(excerpts, diffs[1:]...)
}

// sharingUTF8 is UTF-8 whose texts and bytes share their memory, so that a large file fits the sandbox. The bytes must
// not change while their text is in use.
type sharingUTF8 struct{ charset.Charset }

func codecOf(encoding charset.Charset) textfile.Codec {
	if encoding.IsUTF8() {
		return sharingUTF8{encoding}
	}
	return encoding
}

func (c sharingUTF8) Decode(data []byte) (string, error) {
	if !utf8.Valid(data) {
		return c.Charset.Decode(data)
	}
	return unsafe.String(unsafe.SliceData(data), len(data)), nil
}

func (sharingUTF8) Encode(text string) ([]byte, error) {
	return unsafe.Slice(unsafe.StringData(text), len(text)), nil
}
