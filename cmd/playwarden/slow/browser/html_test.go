//go:build slow

package browser

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
)

var reportedTasks = flag.Int("reported-tasks", 10, "how many tasks TestHTMLReport runs on each of its 1,000 hosts")

const hostile = `</script><!--<script>document.title="owned"</script><img src=x onerror=document.title="owned">`

// writeReport runs testdata on 1,000 hosts, and returns the page's path.
func writeReport(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	page := filepath.Join(dir, "report.html")
	variables, _ := json.Marshal(fields{"hostile": hostile, "dir": dir, "rounds": *reportedTasks - 5})
	command := exec.Command("playwarden", "playbook", "-c", "local", "-i", "testdata/hosts.yml", "-e", string(variables),
		"--diff", "testdata/site.yml")
	command.Env = append(command.Environ(), "XDG_CACHE_HOME="+testcmd.CacheHome(), "HOME="+dir,
		"ANSIBLE_CALLBACKS_ENABLED=html", "PLAYWARDEN_HTML_FILE="+page)
	output, _ := command.CombinedOutput()
	written, err := os.ReadFile(page)
	if err != nil || command.ProcessState.ExitCode() != 2 {
		t.Fatalf("%v, %v\n%s", command.ProcessState, err, output[max(0, len(output)-2000):])
	}
	if most := 100<<10 + *reportedTasks*30<<10; len(written) > most {
		t.Errorf("the page has %d bytes, want at most %d", len(written), most)
	}
	testcmd.WantCount(t, string(written), `unspeakable|<img|https?:`, 0)
	return page
}

func TestHTMLReport(t *testing.T) {
	t.Parallel()
	b := openBrowser(t)
	b.call("Page.navigate", fields{"url": "file://" + writeReport(t)})
	// The two batches share their columns, though only the second has the rescue.
	b.want("#shown", fmt.Sprintf("1,000 of 1,000 hosts, %d of %d tasks", *reportedTasks, *reportedTasks))
	b.want("#totals li", "1failed\n1changed\n998ok\n")
	b.want(".label", "<img src=x>\nweb1\nweb2\n")
	b.want("#details pre", hostile)
	b.want(".slanted", "Fail "+hostile+"\nRescue\ninclude_tasks\nRound\n")
	if small := b.evaluate(`document.querySelectorAll("*").length < 3000`); small != "true" {
		t.Error("the page has elements for what is out of sight")
	}

	t.Log("from the keyboard")
	b.press("/", "Tab", "Tab", "Tab", "Ctrl+End", "End")
	b.want(".row.chosen", "web999\n")
	b.want("#details :is(h2, h3)", "web999\nRound\n")
	b.press("/")
	b.call("Input.insertText", fields{"text": "WEB77, img"})
	b.want("#shown", "12 of 1,000 hosts")
	b.fill("host-filter", "")
	b.fill("status-filter", "failed unreachable")
	b.want("#shown", "2 of 1,000 hosts, 2 of ")
	b.fill("status-filter", "")
	b.fill("task-filter", "no such task")
	b.want("#view", "Nothing matches")
	b.fill("task-filter", "")

	b.evaluate(`document.querySelector("[name=view]").focus()`)
	for _, view := range [][2]string{{".time", "s\n"}, {".row:has(.bar)", "web1\n"}, {"article pre", hostile}, {".added", "+" + hostile}} {
		b.press("ArrowRight")
		b.want(view[0], view[1])
		if got := b.evaluate(`[document.title, document.images.length, document.scripts.length].join()`); !strings.HasSuffix(got, "Playwarden,0,2") {
			t.Errorf("a host's text became markup: %s", got)
		}
	}
}
