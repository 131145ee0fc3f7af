package wasmfile

import _ "embed" // for the sources below

var (
	//go:embed rewrite.go
	rewriteSource string
	//go:embed counter.go
	counterSource string
	//go:embed opcodes.go
	opcodesSource string
)

// Revision returns a text that changes whenever the rewriting does, for the keys of a cache. It is the rewriter's own
// source, which nobody can forget to update.
func Revision() string { return rewriteSource + counterSource + opcodesSource }
