// Package agentfile describes an agent's program well enough to start a copy that a target already has, so that the
// program is unpacked only when it must be sent.
package agentfile

// File is the agent for one platform.
type File struct {
	// Sum is the program's SHA-256 in hex.
	Sum string
	// Greeting is what protocol.Greeting returns for the program.
	Greeting string
	// Size is the program's length in bytes.
	Size int
	// Read returns the program, which the caller must not change.
	Read func() ([]byte, error)
	// ReadZstd returns the program in a form that the zstd command unpacks. It is nil if none is stored.
	ReadZstd func() ([]byte, error)
}
