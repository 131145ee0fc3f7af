package mounts

import (
	"path"
	"strings"

	"github.com/playwarden/playwarden/plugins/modules/shared/mounttable"
	"github.com/playwarden/playwarden/plugins/modules/shared/textfile"
)

// isAbout reports whether a line is for the entry's mount point. Swap areas have none, and go by their source.
func isAbout(line string, e mounttable.Entry) (old mounttable.Entry, about bool) {
	old, ok := mounttable.Parse(line)
	if old.Type == "swap" && !path.IsAbs(old.Point) && e.Source != "" && old.Source != e.Source {
		return old, false
	}
	return old, ok && path.Clean(old.Point) == path.Clean(e.Point)
}

// withEntry returns the text of fstab with the entry in place of each line for its mount point, or else at the end.
func withEntry(text string, e mounttable.Entry) string {
	var edited strings.Builder
	found := false
	for line := range strings.Lines(text) {
		old, about := isAbout(line, e)
		if old.Point = e.Point; about && old != e {
			line = e.String() + "\n"
		}
		found = found || about
		edited.WriteString(line)
	}
	if !found {
		return textfile.Append(text, e.String())
	}
	return edited.String()
}

func withoutEntry(text string, e mounttable.Entry) string {
	var edited strings.Builder
	for line := range strings.Lines(text) {
		if _, about := isAbout(line, e); !about {
			edited.WriteString(line)
		}
	}
	return edited.String()
}
