package sandbox

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/hashicorp/go-hclog"
	"github.com/tetratelabs/wazero/sys"

	"github.com/playwarden/playwarden/internal/printable"
)

const (
	// transcriptSize is how much of a guest's standard error is kept, from its end.
	transcriptSize = 32 << 10
	longestCause   = 500
)

// transcript holds the last of what a guest wrote to its standard output and error.
type transcript struct {
	text  []byte
	total int
}

func (t *transcript) write(text []byte) {
	t.total += len(text)
	t.text = append(t.text, text[max(0, len(text)-transcriptSize):]...)
	if len(t.text) > 2*transcriptSize {
		t.text = append(t.text[:0], t.text[len(t.text)-transcriptSize:]...)
	}
}

func (t *transcript) log(log hclog.Logger, plugin string) {
	if t.total > 0 && log.IsDebug() {
		log.Named(plugin).Debug("standard error", "text", string(t.text), "bytes", t.total)
	}
}

var (
	goPanic = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^(?:panic|fatal error): .*`) })
	goFrame = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^(\S.*)\n\t(\S+\.go:\d+)`) })
)

// lastWords returns what a guest said about its own end: a Go panic with its line, or else the last two lines.
func (t *transcript) lastWords() string {
	text := strings.TrimSpace(string(t.text))
	at := goPanic().FindStringIndex(text)
	if at == nil {
		lines := strings.Split(text, "\n")
		return excerpt(strings.Join(lines[max(0, len(lines)-2):], " "))
	}
	words := excerpt(text[at[0]:at[1]])
	for _, frame := range goFrame().FindAllStringSubmatch(text[at[1]:], -1) {
		if function := frame[1]; !strings.HasPrefix(function, "runtime.") && !strings.HasPrefix(function, "panic(") {
			return words + " (at " + excerpt(frame[2]) + ")"
		}
	}
	return words
}

// excerpt shortens a guest's text, and keeps it from steering the terminal.
func excerpt(text string) string {
	if len(text) > longestCause {
		text = text[:longestCause] + "..."
	}
	return printable.Blank(text)
}

// explain says why guest code ended by itself.
func (c *call) explain(trap error) error {
	if c.machine.memory.exhausted {
		return fmt.Errorf("ran out of memory: a plugin may use %s", size(c.sandbox.limits.Memory))
	}
	what, _, _ := strings.Cut(strings.TrimPrefix(trap.Error(), "wasm error: "), "\n")
	if exit, ok := errors.AsType[*sys.ExitError](trap); ok {
		what = fmt.Sprintf("exit with code %d", exit.ExitCode())
	}
	where := c.machine.program.whereTrapped(trap)
	if words := c.stderr.lastWords(); words != "" {
		return fmt.Errorf("crashed (%s): %s%s", what, words, where)
	}
	return fmt.Errorf("crashed (%s)%s", what, where)
}
