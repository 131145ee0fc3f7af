// Command releasefiles writes what a release holds besides the binary: shell completions, man pages and the notices
// of other people's code. Run it in the repository's root, with the folder to fill.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/playwarden/playwarden/host/internal/app/cli"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: releasefiles FOLDER")
		os.Exit(2)
	}
	if err := write(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "releasefiles:", err)
		os.Exit(1)
	}
}

// files maps relative paths to contents.
type files map[string][]byte

func write(dir string) error {
	all := files{}
	// A page must not outlive its command.
	err := errors.Join(all.addCompletions(), all.addManPages(), all.addNotices(), os.RemoveAll(filepath.Join(dir, manFolder)))
	if err != nil {
		return err
	}
	for name, content := range all {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content, 0o644)); err != nil {
			return err
		}
	}
	return nil
}

func (f files) addCompletions() error {
	var bash, zsh, fish bytes.Buffer
	root := cli.Commands()
	err := errors.Join(root.GenBashCompletionV2(&bash, true), root.GenZshCompletion(&zsh), root.GenFishCompletion(&fish, true))
	f["completions/playwarden.bash"] = bash.Bytes()
	f["completions/_playwarden"] = zsh.Bytes()
	f["completions/playwarden.fish"] = fish.Bytes()
	return err
}
