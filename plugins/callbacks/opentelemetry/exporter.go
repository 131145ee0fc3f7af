package opentelemetry

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/weburl"
	"github.com/playwarden/playwarden/sdk/callback"
)

// A batch is sent once it has so many bytes, or with the first event after so many microseconds.
const (
	batchBytes = 512 << 10
	batchAge   = 5_000_000
)

// exporter sends finished spans in batches.
type exporter struct {
	url      string
	headers  []abi.Header
	resource []attribute

	// batches are ready to be sent, but for the last, which is still being filled.
	batches  []message
	lastSent int64
}

func newExporter(options callback.Value) *exporter {
	option := func(name string) string { return options.Get(name).Text() }
	x := &exporter{
		url:     cmp.Or(option("traces_endpoint"), strings.TrimSuffix(option("endpoint"), "/")+"/v1/traces"),
		headers: []abi.Header{{Name: "Content-Type", Value: "application/x-protobuf"}},
	}
	for _, header := range pairs(option("headers")) {
		x.headers = append(x.headers, abi.Header{Name: header.key, Value: header.value})
	}
	service := attribute{"service.name", option("service_name")}
	for _, a := range pairs(option("resource_attributes")) {
		if a.key == service.key {
			service.value = cmp.Or(service.value, a.value)
		} else {
			x.resource = append(x.resource, a)
		}
	}
	service.value = cmp.Or(service.value, "playwarden")
	x.resource = slices.Insert(x.resource, 0, service)
	return x
}

// pairs reads key=value,key=value.
func pairs(text string) []attribute {
	var all []attribute
	for pair := range strings.SplitSeq(text, ",") {
		if key, value, ok := strings.Cut(pair, "="); ok {
			all = append(all, attribute{strings.TrimSpace(key), weburl.Unescape(strings.TrimSpace(value))})
		}
	}
	return all
}

func (x *exporter) add(s *span) {
	if len(x.batches) == 0 || len(x.batches[len(x.batches)-1]) > batchBytes {
		x.batches = append(x.batches, nil)
	}
	last := &x.batches[len(x.batches)-1]
	*last = last.withSpan(s)
}

func (x *exporter) flushIfDue(now int64) error {
	x.lastSent = cmp.Or(x.lastSent, now)
	if len(x.batches) < 2 && now-x.lastSent < batchAge {
		return nil
	}
	x.lastSent = now
	return x.flush()
}

// flush passes over a full queue, of which the engine warns.
func (x *exporter) flush() error {
	for _, spans := range x.batches {
		err := callback.Send("POST", x.url, x.headers, exportRequest(x.resource, spans))
		if problem, ok := errors.AsType[*abi.Error](err); ok && problem.Code != abi.CodeTooLarge {
			return err
		}
	}
	x.batches = nil
	return nil
}
