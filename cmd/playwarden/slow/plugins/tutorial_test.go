//go:build slow

package plugins

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
)

// codeBlock matches a fenced block, and the name of the file that the text before it says to put it in.
var codeBlock = regexp.MustCompile("(?s)(?:in `([^`]+)`:\n\n)?```(\\w+)\n(.*?)```")

// TestPluginTutorial follows docs/plugins.md as a reader would: it writes each file, and runs each command.
func TestPluginTutorial(t *testing.T) {
	page, err := os.ReadFile(testcmd.Path("docs/plugins.md"))
	if err != nil {
		t.Fatal(err)
	}
	var commands, files strings.Builder
	for i, block := range codeBlock.FindAllStringSubmatch(string(page), -1) {
		switch name, language, code := block[1], block[2], block[3]; {
		case name != "":
			fmt.Fprintf(&commands, "cp block%d %s\n", i, name)
			fmt.Fprintf(&files, "-- block%d --\n%s", i, code)
		case language == "sh":
			for line := range strings.Lines(code) {
				commands.WriteString("exec " + line)
			}
		default:
			t.Fatalf("this block is neither commands nor a file:\n%s", code)
		}
	}
	dir := t.TempDir()
	script := commands.String() + "exists library/hello/hello.wasm motd.txt\n" + files.String()
	if err := os.WriteFile(filepath.Join(dir, "tutorial.txtar"), []byte(script), 0o600); err != nil {
		t.Fatal(err)
	}
	runAuthorScripts(t, dir)
}
