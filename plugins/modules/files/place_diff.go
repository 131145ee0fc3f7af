package main

import (
	"bytes"
	"cmp"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/module"
)

// diffLimit is the size of the largest file whose content a diff shows.
const diffLimit = 104448

// diffSide is the content before or after a change, and the keys under which a diff has it.
type diffSide struct {
	diff        *module.Object
	key, prefix string
	header      string
}

func (s diffSide) show(data []byte) {
	switch {
	case len(data) > diffLimit:
		s.diff.Set(s.prefix+"_larger", diffLimit)
	case bytes.IndexByte(data, 0) >= 0:
		s.diff.Set(s.prefix+"_binary", 1)
	default:
		s.diff.Set(s.key+"_header", s.header).Set(s.key, string(data))
	}
}

// noteDiffs describes the rewrites among placements, in diff mode. Call it before they are sent.
func (p *placer) noteDiffs(placements []*placement) error {
	var (
		files []abi.File
		sides []diffSide
	)
	read := func(side diffSide, file abi.File) {
		if file.Size > diffLimit {
			side.diff.Set(side.prefix+"_larger", diffLimit)
		} else {
			files, sides = append(files, file), append(sides, side)
		}
	}
	for _, at := range placements {
		if !at.rewrite || !p.call.Diff {
			continue
		}
		diff := module.NewObject()
		p.diffs = append(p.diffs, diff)
		if at.old.Type == abi.Regular {
			read(diffSide{diff, "before", "dst", at.path}, *at.old)
		} else {
			diff.Set("before", "")
		}
		if after := (diffSide{diff, "after", "src", cmp.Or(at.content.Path, at.path)}); at.content.Handle != 0 || at.content.onTarget || at.content.join != nil {
			read(after, at.content.File)
		} else {
			after.show(at.content.data)
		}
	}
	return readEach(p.call, files, func(_ *abi.File, data []byte, _ error) error {
		sides[0].show(data) // A file that cannot be read can still be replaced, and shows as empty.
		sides = sides[1:]
		return nil
	})
}
