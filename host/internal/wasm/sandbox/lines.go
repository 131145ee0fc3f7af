package sandbox

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
)

// linesShown is how many of the innermost source lines an error has.
const linesShown = 3

var (
	// frameOffset finds the instructions in wazero's stack trace.
	frameOffset = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^\s+0x([0-9a-f]+): `) })
	// runtimeFolders are in the paths of the code that carries out a panic in C, Rust and Zig.
	runtimeFolders = []string{"/rustc/", "/rustlib/", "/rust/deps/", "/zig/std/", "/lib/std/", "libc-top-half/", "libc-bottom-half/"}
)

// whereTrapped returns " (at FILE:LINE ...)" if the program has debug information, and "" if not.
func (p *Program) whereTrapped(trap error) string {
	var offsets []uint64
	for _, match := range frameOffset().FindAllStringSubmatch(trap.Error(), -1) {
		offset, _ := strconv.ParseUint(match[1], 16, 64)
		offsets = append(offsets, offset)
	}
	if len(offsets) == 0 || p.archive != nil {
		return ""
	}
	// A thousand hosts may trap at one place.
	find, _ := p.trapPlaces.LoadOrStore(trap.Error(), sync.OnceValue(func() string { return p.sourceLines(offsets) }))
	return find.(func() string)()
}

func (p *Program) sourceLines(offsets []uint64) string {
	file, err := p.source.Read()
	if err != nil {
		return ""
	}
	module, err := wasmfile.Parse(file)
	if err != nil {
		return ""
	}
	var places []string
	for _, line := range module.SourceLines(offsets) {
		inRuntime := slices.ContainsFunc(runtimeFolders, func(folder string) bool { return strings.Contains(line.File, folder) })
		if line.Number > 0 && !inRuntime {
			places = append(places, excerpt(line.File)+":"+strconv.Itoa(line.Number))
		}
	}
	if places = slices.Compact(places); len(places) == 0 {
		return ""
	}
	return " (at " + strings.Join(places[:min(len(places), linesShown)], ", called from ") + ")"
}
