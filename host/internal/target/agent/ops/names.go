package ops

import (
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/rawtext"
)

// toRawNames turns file names, as JSON carries them, into the bytes that the kernel knows.
func toRawNames(names []*string) {
	for _, name := range names {
		*name = rawtext.Unescape(*name)
	}
}

// eachWord replaces a list by a copy, since a local connection shares it with the engine, and returns its items.
func eachWord(words *[]string) (each []*string) {
	*words = slices.Clone(*words)
	for i := range *words {
		each = append(each, &(*words)[i])
	}
	return each
}

// EscapeNames makes the file names in a reply fit for JSON, in a form that operations take back.
func EscapeNames(reply *abi.Reply) {
	escape := func(file *abi.File) {
		file.Path, file.Target, file.Real = rawtext.Escape(file.Path), rawtext.Escape(file.Target), rawtext.Escape(file.Real)
	}
	if reply.File != nil {
		escape(reply.File)
	}
	for i := range reply.Files {
		escape(&reply.Files[i])
	}
	reply.Path = rawtext.Escape(reply.Path)
	for i, path := range reply.Paths {
		reply.Paths[i] = rawtext.Escape(path)
	}
}
