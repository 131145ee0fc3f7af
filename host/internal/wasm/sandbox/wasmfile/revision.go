package wasmfile

import _ "embed" // for the sources below

var (
	//go:embed rewrite.go
	rewriteSource string
	//go:embed counter.go
	counterSource string
	//go:embed opcodes.go
	opcodesSource string
	//go:embed types.go
	typesSource string
	//go:embed constants.go
	constantsSource string
	//go:embed exceptions.go
	exceptionsSource string
	//go:embed lower.go
	lowerSource string
	//go:embed lower_catch.go
	catchSource string
)

// Revision returns a text that changes whenever the rewriting does, for the keys of a cache. It is the rewriter's own
// source, which nobody can forget to update.
func Revision() string {
	return rewriteSource + counterSource + opcodesSource + typesSource + constantsSource + exceptionsSource + lowerSource + catchSource
}

// SplitRevision is the same for Split.
//
//go:embed split.go
var SplitRevision string
