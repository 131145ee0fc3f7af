//go:build !unix

package sandbox

import (
	"io/fs"
	"os"
)

// makePrivate creates a folder, which takes its privacy from the user's profile around it.
func makePrivate(dir string) (string, error) { return dir, os.MkdirAll(dir, 0o700) }

// owner is nobody, so that no system cache is trusted.
func owner(fs.FileInfo) int { return -1 }
