package main

import (
	"errors"
	"unicode/utf8"
	"unsafe"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/python/charset"
	"github.com/playwarden/playwarden/internal/python/pyre"
	"github.com/playwarden/playwarden/plugins/modules/shared/textfile"
	"github.com/playwarden/playwarden/sdk/module"
)

// openText reads a file that is to be edited, in the task's encoding. With a search, it may be only an excerpt.
func openText(c *module.Call, a textfile.Args, search *abi.Search) (*textfile.File, error) {
	encoding, err := charset.Find(a.Encoding)
	if err != nil {
		return nil, err
	}
	if search != nil && encoding.IsUTF8() && !c.Diff {
		return textfile.OpenExcerpt(c, a, codecOf(encoding), search)
	}
	return textfile.Open(c, a, codecOf(encoding))
}

// editText runs an edit that may work on an excerpt. If that is not enough for it, or another program changes the file
// meanwhile, it is run again on the whole file.
func editText(c *module.Call, a textfile.Args, search *abi.Search, edit func(*textfile.File) (*module.Result, error)) (*module.Result, error) {
	file, err := openText(c, a, search)
	if err != nil {
		return nil, err
	}
	r, err := edit(file)
	if search != nil && errors.Is(err, textfile.ErrNeedsWhole) {
		return editText(c, a, nil, edit)
	}
	return r, err
}

// searchFor returns a search that finds every line in which one of the patterns can match, or nil if there is none.
func searchFor(patterns ...*pyre.Regexp) *abi.Search {
	search := new(abi.Search)
	for _, re := range patterns {
		needles := re.Needles()
		if needles.Texts == nil {
			return nil
		}
		search.Needles, search.AnyCase = append(search.Needles, needles.Texts...), search.AnyCase || needles.AnyCase
	}
	return search
}

// dependsOnGaps reports whether a pattern's matches in an excerpt's text might not be those in the file.
func dependsOnGaps(re *pyre.Regexp, text string) bool {
	if !re.MayMatch(text) {
		return false
	}
	for start, end := range textfile.Gaps(text) {
		if re.MayDependOn(text, start, end) {
			return true
		}
	}
	return false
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
