package pymodule

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// preloadable lists the packages that a warm interpreter may import for its calls. What importing them leaves behind
// depends only on the environment and on files that the interpreter watches. Any other code, a collection's
// module_utils included, may look at the target or the clock as it is imported, and so is imported by each call.
var preloadable = strings.Fields(`argparse ast base64 binascii bz2 calendar codecs collections configparser contextlib csv
	datetime decimal difflib email enum filecmp fnmatch fractions getpass glob gzip hmac html http importlib io ipaddress
	itertools logging lzma math mimetypes netrc operator pathlib pickle random secrets socket ssl string struct tarfile textwrap
	urllib uuid xml xmlrpc zipfile zlib
	jinja2 packaging pkg_resources yaml`)

// steersImports matches code that chooses where imports come from, which those that are done already would ignore.
var steersImports = regexp.MustCompile(`sys\.path(\.(insert|append|extend|remove|pop)|(\[.*\])? *\+?=[^=])|` +
	`from sys import .*\bpath\b|sys\.meta_path|addsitedir|activate_this|__requires__`)

// warmth returns the kind of warm interpreter that a bundle needs, and what that may import for it. Every interpreter
// holds the common units, so they are part of the kind.
func warmth(common, all map[string]unit) (kind string, preload []string) {
	var hashes []byte
	for _, name := range slices.Sorted(maps.Keys(common)) {
		hashes = fmt.Appendln(hashes, name, common[name].hash())
	}
	kind = hashOf(hashes)
	for name, u := range all {
		if _, isCommon := common[name]; isCommon {
			continue
		}
		if steersImports.Match(u.data) || slices.ContainsFunc(u.imports(), listsPackagesLate) {
			return kind + " bare", nil
		}
		for _, statement := range u.imports() {
			top, _, _ := strings.Cut(statement.module, ".")
			if statement.dots > 0 || statement.late || !slices.Contains(preloadable, top) {
				continue
			}
			preload = append(preload, statement.module)
			// The launcher passes over a name that is not a module's.
			for _, inner := range statement.names {
				preload = append(preload, statement.module+"."+inner)
			}
		}
	}
	slices.Sort(preload)
	return kind, slices.Compact(preload)
}

// listsPackagesLate reports an import that notes what is installed, and may follow the module's own installing.
func listsPackagesLate(statement importStatement) bool {
	return statement.late && statement.module == "pkg_resources"
}
