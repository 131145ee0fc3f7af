package events

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/user"
	"regexp"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/internal/hostlines"
)

// narrowest is the width that output assumes at least.
const narrowest = 80

// console is where printed text goes: the run's two streams, and the file log_path.
type console struct {
	stdout, stderr io.Writer
	color          bool
	columns        int

	mu  sync.Mutex
	log *os.File
	// origin names the process in each line of the log.
	origin string
}

func newConsole(o Options) *console {
	c := &console{stdout: o.Terminal.Guard(o.Stdout), stderr: o.Terminal.Guard(o.Stderr), columns: narrowest}
	if file, ok := o.Stdout.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		width, _, _ := term.GetSize(int(file.Fd()))
		kind, _ := o.Config.Env("TERM")
		noColor, _ := o.Config.Env("NO_COLOR")
		c.columns, c.color = max(width, narrowest), kind != "dumb" && noColor == "" && !config.AnsibleNocolor.Get(o.Config)
	}
	c.color = c.color || config.AnsibleForceColor.Get(o.Config)
	return c
}

func (c *console) openLog(path string) (err error) {
	if path == "" {
		return nil
	}
	name := fmt.Sprint(os.Getuid())
	if account, err := user.Current(); err == nil {
		name = account.Username
	}
	c.origin = fmt.Sprintf("p=%d u=%s n=ansible", os.Getpid(), name)
	c.log, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	return err
}

func (c *console) closeLog() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.log != nil {
		c.log.Close()
		c.log = nil
	}
}

var problemStyles = map[abi.EventType]struct{ label, color string }{
	abi.EventWarning: {"[WARNING]: ", "\x1b[1;35m"},
	abi.EventError:   {"[ERROR]: ", "\x1b[0;31m"},
}

// showProblem prints an event if it is a warning or an error. No callback has a say in that.
func (c *console) showProblem(e abi.Event) {
	kind, ok := problemStyles[e.Type]
	if !ok {
		return
	}
	var out []byte
	for line := range strings.SplitSeq(kind.label+strings.TrimRight(e.Message, "\n"), "\n") {
		if c.color {
			line = kind.color + line + "\x1b[0m"
		}
		out = append(append(out, line...), '\n')
	}
	c.write(abi.Stderr, out)
}

// showOutput prints live output where it cannot spoil what a callback prints for a program to read.
func (c *console) showOutput(e abi.Event) {
	c.write(abi.Stderr, []byte(hostlines.Format(e.Host, e.Delegate, e.Stream == abi.Stderr, e.Message)))
}

// write ignores errors: a run that changes machines must not stop because nobody reads its output.
func (c *console) write(stream int, text []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	out := c.stdout
	if stream == abi.Stderr {
		out = c.stderr
	}
	if out != nil {
		_, _ = out.Write(text)
	}
	if c.log != nil {
		_, _ = c.log.Write(c.logLines(text))
	}
}

var (
	// escapes matches colours, and text that is erased as soon as it is printed.
	escapes = regexp.MustCompile(`\x1b\[K(?:[^\x1b]*\x1b\[\d+D)+\x1b\[K|\x1b\[[\d;]*m`)
	failure = regexp.MustCompile(`^(\[ERROR\]|fatal|failed): `)
)

func (c *console) logLines(text []byte) []byte {
	now := time.Now().Format("2006-01-02 15:04:05,000")
	var out []byte
	for line := range bytes.Lines(escapes.ReplaceAll(text, nil)) {
		level := "INFO"
		switch line = bytes.TrimRight(line, "\n"); {
		case len(line) == 0:
			continue
		case bytes.HasPrefix(line, []byte(problemStyles[abi.EventWarning].label)):
			level = "WARNING"
		case failure.Match(line):
			level = "ERROR"
		}
		out = fmt.Appendf(out, "%s %s %s| %s\n", now, c.origin, level, line)
	}
	return out
}
