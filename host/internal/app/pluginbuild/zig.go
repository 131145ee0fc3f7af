package pluginbuild

import (
	"bytes"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
)

func compileZig(ctx context.Context, dir string) ([]byte, error) {
	zig := tool{program: "zig", install: "install Zig from https://ziglang.org/download/"}
	wasm, err := zig.produce(ctx, dir, func(output string) []string {
		return []string{"build-exe", "main.zig", "-target", "wasm32-freestanding", "-OReleaseSafe", "-fno-entry", "-rdynamic", "-femit-bin=" + output}
	})
	if err != nil {
		return nil, err
	}
	folders, err := zigFolders(ctx, zig, dir)
	hideFolders(wasm, folders)
	return wasm, err
}

// zigFolders returns the author's folders that a build names: the plugin's own, Zig's library and its caches.
func zigFolders(ctx context.Context, zig tool, dir string) ([]string, error) {
	printed, err := zig.run(ctx, dir, "env")
	if err != nil {
		return nil, err
	}
	folders := []string{dir}
	for _, match := range regexp.MustCompile(`(?:lib_dir|global_cache_dir|ZIG_LOCAL_CACHE_DIR) = (".*")`).FindAllSubmatch(printed, -1) {
		folder, err := strconv.Unquote(string(match[1]))
		if err == nil && !filepath.IsAbs(folder) {
			folder = filepath.Join(dir, folder)
		}
		folders = append(folders, folder)
	}
	var spellings []string
	for _, folder := range slices.DeleteFunc(folders, func(folder string) bool { return folder == "" }) {
		absolute, _ := filepath.Abs(folder) // What cannot be found was not used.
		resolved, _ := filepath.EvalSymlinks(absolute)
		spellings = append(spellings, absolute, resolved)
	}
	return spellings, nil
}

// hideFolders overwrites folders' paths in a file's DWARF with "./././", which is as long and so moves nothing. Zig
// cannot map them as clang does, and stripping would cost a trap its source line.
func hideFolders(wasm []byte, folders []string) {
	slices.SortFunc(folders, func(a, b string) int { return len(b) - len(a) })
	for _, name := range []string{".debug_str", ".debug_line", ".debug_line_str"} {
		section, _ := wasmfile.Custom(bytes.NewReader(wasm), name) // A broken file is reported when it is verified.
		hidden := section
		for _, folder := range folders {
			if len(folder) < 2 {
				continue
			}
			dots := strings.Repeat("./", len(folder))[:len(folder)]
			for _, end := range []string{"/", "\x00"} {
				hidden = bytes.ReplaceAll(hidden, []byte(folder+end), []byte(dots+end))
			}
		}
		copy(wasm[max(bytes.Index(wasm, section), 0):], hidden)
	}
}
