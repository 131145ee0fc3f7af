package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
)

// TestSecrets runs the scripts that plant canaries. Each starts with CNRY and ends with YRNC, which no quoting or
// splitting changes, and which base64 turns into one of three texts.
func TestSecrets(t *testing.T) {
	params := testcmd.Scripts("testdata/secrets")
	params.Cmds = map[string]func(*testscript.TestScript, bool, []string){
		"nocanary":  nowhere(`CNRY|YRNC|Q05SW|NOUl|DTlJZ`),
		"nocontrol": nowhere(`[\x00-\x08\x0b-\x1f\x7f-\x{9f}\x{202a}-\x{202e}\x{2066}-\x{2069}]`),
	}
	testscript.Run(t, params)
}

// nowhere returns a command that searches the last standard output and error, and each file under the folder out.
func nowhere(pattern string) func(*testscript.TestScript, bool, []string) {
	unwanted := regexp.MustCompile(pattern)
	return func(ts *testscript.TestScript, _ bool, _ []string) {
		places := []string{"stdout", "stderr"}
		ts.Check(os.MkdirAll(ts.MkAbs("out"), 0o700))
		ts.Check(filepath.WalkDir(ts.MkAbs("out"), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				places = append(places, path)
			}
			return err
		}))
		var found []string
		for _, place := range places {
			for line := range strings.Lines(strings.ReplaceAll(ts.ReadFile(place), "\r\n", "\n")) {
				if at := unwanted.FindStringIndex(line); at != nil {
					found = append(found, place+": "+line[max(at[0]-120, 0):min(at[1]+40, len(line))])
				}
			}
		}
		if found != nil {
			ts.Fatalf("found:\n%q", found)
		}
	}
}
