package sandbox

import (
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/tetratelabs/wazero"
)

const wazeroModule = "github.com/tetratelabs/wazero"

// testedWazero lists the versions of wazero with which this package's tests have passed. A program that embeds
// Playwarden may require another, and then does without the outlines of cacheEntry.
var testedWazero = []string{"v1.12.0"}

// wazeroBuild returns wazero's version, which is empty if it is unknown or go.mod replaces wazero. It also reports
// whether the program's build information lists it. If not, wazero files its machine code under another name.
var wazeroBuild = sync.OnceValues(func() (version string, listed bool) {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range build.Deps {
			if module.Path == wazeroModule && module.Replace != nil {
				return "", true
			} else if module.Path == wazeroModule {
				return module.Version, true
			}
		}
	}
	// A test's binary lists no modules, but the paths of their source files have their versions.
	entry := reflect.ValueOf(wazero.NewRuntimeWithConfig).Pointer()
	file, _ := runtime.FuncForPC(entry).FileLine(entry)
	_, rest, _ := strings.Cut(file, wazeroModule+"@")
	version, _, _ = strings.Cut(rest, "/")
	return version, false
})

func wazeroIsTested() bool {
	version, _ := wazeroBuild()
	return slices.Contains(testedWazero, version)
}
