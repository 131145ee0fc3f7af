package ops

import (
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/rawtext"
)

// withRawNames returns an operation whose file names are the bytes that the kernel knows. It copies what it changes,
// since a local connection shares the operation with the engine.
func withRawNames(op abi.Op) abi.Op {
	var names []*string
	switch {
	case detach(&op.Stat):
		names = []*string{&op.Stat.Path}
	case detach(&op.Read):
		names = []*string{&op.Read.Path}
	case detach(&op.Walk):
		names = []*string{&op.Walk.Path}
	case detach(&op.Glob):
		names = []*string{&op.Glob.Pattern}
	case detach(&op.Space):
		names = []*string{&op.Space.Path}
	case detach(&op.Write):
		names = append(detachWords(&op.Write.Validate), &op.Write.Path, &op.Write.From)
	case detach(&op.Mkdir):
		names = []*string{&op.Mkdir.Path}
	case detach(&op.Temp):
		names = []*string{&op.Temp.Dir, &op.Temp.Prefix, &op.Temp.Suffix}
	case detach(&op.Link):
		names = []*string{&op.Link.Path, &op.Link.Target}
	case detach(&op.Change):
		names = []*string{&op.Change.Path}
	case detach(&op.Rename):
		names = []*string{&op.Rename.From, &op.Rename.To}
	case detach(&op.Remove):
		names = []*string{&op.Remove.Path}
	case detach(&op.Exec):
		names = append(detachWords(&op.Exec.Argv), &op.Exec.Dir)
	case detach(&op.HTTP):
		names = []*string{&op.HTTP.From, &op.HTTP.Beside}
	}
	for _, name := range names {
		*name = rawtext.Unescape(*name)
	}
	return op
}

// detach replaces a part of an operation by a copy, and reports whether the operation has that part.
func detach[T any](part **T) bool {
	if *part != nil {
		*part = new(**part)
	}
	return *part != nil
}

func detachWords(words *[]string) (each []*string) {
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
