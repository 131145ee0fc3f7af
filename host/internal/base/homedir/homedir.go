// Package homedir expands a leading ~ in paths on the controller. The agent expands those of a target.
package homedir

import (
	"cmp"
	"os"
	"os/user"
	"strings"
)

// Expand replaces a leading ~ or ~name with that user's home directory. A name that is no user's stays as it is.
// The result is not cleaned, because a final slash and ".." after a link both have a meaning.
func Expand(path string) string { return ExpandWith(path, "") }

// ExpandWith is Expand where a bare ~ means own, unless that is empty.
func ExpandWith(path, own string) string {
	if !strings.HasPrefix(path, "~") {
		return path
	}
	name, _, _ := strings.Cut(path[1:], "/")
	home := cmp.Or(own, os.Getenv("HOME"))
	if name != "" || home == "" {
		account, err := lookup(name)
		if err != nil {
			return path
		}
		home = account.HomeDir
	}
	return cmp.Or(strings.TrimRight(home, "/")+path[1+len(name):], "/")
}

func lookup(name string) (*user.User, error) {
	if name == "" {
		return user.Current()
	}
	return user.Lookup(name)
}
