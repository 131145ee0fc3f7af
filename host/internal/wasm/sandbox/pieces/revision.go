package pieces

import _ "embed" // for the source below

// Revision is a text that changes whenever the form does.
//
//go:embed pieces.go
var Revision string
