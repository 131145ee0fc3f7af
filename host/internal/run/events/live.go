package events

import (
	"strings"
	"unicode/utf8"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/secrets"
)

const (
	// longestLine is the size from which a line that has not ended is shown in parts.
	longestLine = 64 << 10
	// mostLines is how many lines one event holds at most, since printing each with its host makes them larger.
	mostLines = 512
	// outputInFlight is how many events of live output may wait to be printed.
	outputInFlight = 64
)

// Watch returns a function that makes events like about of a command's output. It takes pieces of abi.Stdout and
// abi.Stderr as they come, one at a time, and an empty piece at the end of each.
func (s *Stream) Watch(about abi.Event) func(stream int, piece []byte) {
	about.Type = abi.EventOutput
	stdout, stderr := &lineCutter{Stream: s, about: about}, &lineCutter{Stream: s, about: about}
	stdout.about.Stream, stderr.about.Stream = abi.Stdout, abi.Stderr
	return func(stream int, piece []byte) {
		if stream == abi.Stderr {
			stderr.add(piece)
		} else {
			stdout.add(piece)
		}
	}
}

// lineCutter cuts one output into lines, never through a secret.
type lineCutter struct {
	*Stream
	about abi.Event
	// pending has not been shown yet. midLine says that the start of its first line has.
	pending string
	midLine bool
}

func (c *lineCutter) add(piece []byte) {
	c.pending += string(piece)
	cut := len(c.pending)
	if len(piece) > 0 {
		// What is too long to hold back is all secrets that overlap, and one mask covers them.
		if safe := c.secrets.Outside(c.pending, lastCut(c.pending)); safe > 0 || cut <= 16*longestLine {
			cut = safe
		}
	}
	text := c.pending[:cut]
	c.pending = c.pending[cut:]
	c.show(c.secrets.Redact(text))
	c.midLine = c.midLine && len(piece) > 0
}

// lastCut returns where text's last whole line ends, or if too much follows that, where its last character starts.
func lastCut(text string) int {
	cut := strings.LastIndexAny(text, "\r\n") + 1
	if len(text)-cut <= longestLine {
		return cut
	}
	for cut = len(text) - 1; cut > len(text)-utf8.UTFMax && !utf8.RuneStart(text[cut]); {
		cut--
	}
	return cut
}

// show takes a carriage return for a line end too, so that each state of a progress bar is a line.
func (c *lineCutter) show(text string) {
	var lines []string
	for text != "" {
		end := strings.IndexAny(text, "\r\n")
		if end < 0 {
			end = len(text)
		}
		ended := strings.HasPrefix(text[end:], "\n")
		if line := text[:end]; line != "" || ended && !c.midLine {
			if len(line) < secrets.Shortest {
				line = c.secrets.Redact(line)
			}
			lines, c.midLine = append(lines, line), true
		}
		c.midLine, text = c.midLine && !ended, text[min(end+1, len(text)):]
		if len(lines) == mostLines || text == "" && len(lines) > 0 {
			event := Event{Event: c.about}
			event.Message, lines = strings.Join(lines, "\n")+"\n", lines[:0]
			c.Emit(event)
		}
	}
}
