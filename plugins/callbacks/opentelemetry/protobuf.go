package opentelemetry

import (
	"encoding/binary"
	"strings"
)

// message is a protocol buffer. OTLP's few messages are written by hand, since the library would be larger than all the
// built-in callbacks together. The numbers are those of opentelemetry/proto/trace/v1/trace.proto.
type message []byte

// The wire types.
const (
	varint    = 0
	fixed64   = 1
	delimited = 2
)

func (m message) tag(field, wireType uint64) message {
	return binary.AppendUvarint(m, field<<3|wireType)
}

func (m message) bytes(field uint64, data []byte) message {
	return append(binary.AppendUvarint(m.tag(field, delimited), uint64(len(data))), data...)
}

// text mends the text, since one string that is not UTF-8 makes a collector refuse the whole request.
func (m message) text(field uint64, text string) message {
	return m.bytes(field, []byte(strings.ToValidUTF8(text, "\uFFFD")))
}

func (m message) enum(field, n uint64) message { return binary.AppendUvarint(m.tag(field, varint), n) }

func (m message) time(field uint64, microseconds int64) message {
	return binary.LittleEndian.AppendUint64(m.tag(field, fixed64), uint64(microseconds)*1000)
}

// attributes adds a KeyValue with a string for each.
func (m message) attributes(field uint64, attributes []attribute) message {
	for _, a := range attributes {
		m = m.bytes(field, message{}.text(1, a.key).bytes(2, message{}.text(1, a.value)))
	}
	return m
}

// withSpan adds a Span to a ScopeSpans.
func (m message) withSpan(s *span) message {
	const kindInternal, statusError = 1, 2
	encoded := message{}.bytes(1, s.trace).bytes(2, s.id).bytes(4, s.parent).text(5, s.name).enum(6, kindInternal).
		time(7, s.start).time(8, s.end).attributes(9, s.attributes)
	if s.failed {
		encoded = encoded.bytes(15, message{}.text(2, s.message).enum(3, statusError))
	}
	return m.bytes(2, encoded)
}

// exportRequest returns an ExportTraceServiceRequest with one resource, and the spans of one ScopeSpans.
func exportRequest(resource []attribute, spans message) []byte {
	scopeSpans := append(message{}.bytes(1, message{}.text(1, "playwarden")), spans...)
	return message{}.bytes(1, message{}.bytes(1, message{}.attributes(1, resource)).bytes(2, scopeSpans))
}
