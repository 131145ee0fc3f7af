package main

import (
	"archive/zip"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/playwarden/playwarden/abi"
)

// isPredictable reports whether unzip writes the members under their listed names, and nothing else.
func (f *zipFormat) isPredictable() bool {
	known := strings.Fields("-j -o -q -qq")
	return !slices.ContainsFunc(f.ExtraOpts, func(word string) bool { return !slices.Contains(known, word) }) &&
		!slices.ContainsFunc(f.files, mayBeRenamed)
}

// mayBeRenamed reports whether unzip might convert a name, drop its control characters, or cut off a VMS version.
func mayBeRenamed(file *zip.File) bool {
	converted := file.NonUTF8 && file.CreatorVersion>>8 != madeOnUnix
	return converted || !utf8.ValidString(file.Name) || strings.ContainsFunc(file.Name, unicode.IsControl) || strings.Contains(file.Name, ";")
}

// writeMembers does what unzip would, with the members that the engine has read.
func (f *zipFormat) writeMembers(members []member, files []abi.File) error {
	reply, err := f.call.Do(abi.Op{System: &abi.System{}})
	if err != nil {
		return err
	}
	w := f.newWriter()
	for i, m := range members {
		header, old := f.files[i], f.found[i]
		if f.isNewer(header, old, reply.System.Zone) {
			continue
		}
		mode := uint32(header.Mode().Perm())
		if header.CreatorVersion>>8 != madeOnUnix {
			mode &^= f.setter.IDs().Umask
		}
		attrs := abi.Attrs{Mode: &mode, Mtime: new(modified(header, reply.System.Zone) * 1e9)}
		if !m.folder {
			w.file(m.place(), &files[f.index[header]], old, attrs)
		} else if w.folder(m.place(), old) {
			mode |= w.specialBits(m.place(), old, true)
			w.changeLast(m.place(), attrs)
		}
	}
	return w.finish()
}
