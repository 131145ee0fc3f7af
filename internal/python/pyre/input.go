package pyre

import (
	"sync"
	"unicode/utf8"
)

// input is a text as the engine reads it.
type input struct {
	text  string
	runes []rune
	// offsets holds each rune's byte offset and then the length. It is empty where each rune is one byte.
	offsets []int
}

var inputs = sync.Pool{New: func() any { return new(input) }}

func newInput(text string) *input {
	in := inputs.Get().(*input)
	in.text, in.runes, in.offsets = text, appendRunes(in.runes[:0], text), in.offsets[:0]
	if len(in.runes) < len(text) {
		for offset := range text {
			in.offsets = append(in.offsets, offset)
		}
		in.offsets = append(in.offsets, len(text))
	}
	return in
}

func (in *input) release() {
	const largestKept = 1 << 16
	if in.text = ""; cap(in.runes) <= largestKept {
		inputs.Put(in)
	}
}

func (in *input) offset(index int) int {
	if len(in.offsets) == 0 {
		return index
	}
	return in.offsets[index]
}

// strayBytes is where a byte that is not UTF-8 goes, in a private plane, so that it equals only itself.
const strayBytes = 0x10fe00

func appendRunes(runes []rune, text string) []rune {
	for i, r := range text {
		if r == utf8.RuneError {
			if _, size := utf8.DecodeRuneInString(text[i:]); size == 1 {
				r = strayBytes + rune(text[i])
			}
		}
		runes = append(runes, r)
	}
	return runes
}
