package opentelemetry

import (
	"crypto/rand"
	"encoding/hex"
	"strings"
)

// span's times are microseconds since 1970.
type span struct {
	trace, id, parent []byte
	name              string
	start, end        int64
	attributes        []attribute
	failed            bool
	message           string
}

type attribute struct{ key, value string }

// outerSpan returns what stands for the run's parent. As W3C Trace Context says, a malformed traceparent is ignored.
func outerSpan(traceparent, runID string) *span {
	if parts := strings.Split(traceparent, "-"); len(parts) >= 4 && parts[0] != "ff" {
		trace, parent := parseID(parts[1], 16), parseID(parts[2], 8)
		if trace != nil && parent != nil {
			return &span{trace: trace, id: parent}
		}
	}
	trace := parseID(strings.ReplaceAll(runID, "-", ""), 16)
	if trace == nil {
		trace = randomID(16)
	}
	return &span{trace: trace}
}

// parseID returns nil unless the digits are an id of that many bytes, which are not all zero.
func parseID(digits string, size int) []byte {
	id, err := hex.DecodeString(digits)
	if err != nil || len(id) != size || strings.Trim(digits, "0") == "" {
		return nil
	}
	return id
}

func randomID(size int) []byte {
	id := make([]byte, size)
	rand.Read(id)
	return id
}

func (s *span) child(name string, start int64) *span {
	return &span{trace: s.trace, id: randomID(8), parent: s.id, name: name, start: start, end: start}
}

// set leaves out an attribute that is empty.
func (s *span) set(key, value string) {
	if value != "" {
		s.attributes = append(s.attributes, attribute{key, value})
	}
}

func (s *span) fail(message string) {
	if s != nil {
		s.failed, s.message = true, message
	}
}
