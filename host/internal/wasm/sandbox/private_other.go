//go:build !unix

package sandbox

import "os"

// makePrivate creates a folder, which takes its privacy from the user's profile around it.
func makePrivate(dir string) (string, error) { return dir, os.MkdirAll(dir, 0o700) }
