package host_test

import (
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	commonpb "go.opentelemetry.io/proto/otlp/common/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/playwarden/playwarden/host"
)

// collector takes in traces. TracesData has the wire form of an export request, and spares the test gRPC.
type collector struct {
	mu       sync.Mutex
	spans    []*tracepb.Span
	resource []*commonpb.KeyValue
}

func (c *collector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var data tracepb.TracesData
	body, _ := io.ReadAll(r.Body)
	head := fmt.Sprint(r.Method, " ", r.URL.Path, " ", r.Header.Get("Content-Type"), " ", r.Header.Get("Authorization"))
	if head != "POST /v1/traces application/x-protobuf Bearer a=b" || proto.Unmarshal(body, &data) != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.resource = data.ResourceSpans[0].Resource.Attributes
	c.spans = append(c.spans, data.ResourceSpans[0].ScopeSpans[0].Spans...)
}

// tree describes the spans under a parent in the order of their starts. A failed one's name ends in "!".
func (c *collector) tree(t *testing.T, parent *tracepb.Span) string {
	var parts []string
	for _, s := range c.spans {
		if !slices.Equal(s.ParentSpanId, parent.SpanId) {
			continue
		}
		if !slices.Equal(s.TraceId, parent.TraceId) || s.StartTimeUnixNano < parent.StartTimeUnixNano ||
			s.EndTimeUnixNano < s.StartTimeUnixNano || s.EndTimeUnixNano > parent.EndTimeUnixNano {
			t.Errorf("%v does not lie inside %v", s, parent)
		}
		name := s.Name[strings.LastIndexByte(s.Name, '/')+1:]
		if s.Status.GetCode() == tracepb.Status_STATUS_CODE_ERROR {
			name += "!"
		}
		if inside := c.tree(t, s); inside != "" {
			name += "(" + inside + ")"
		}
		parts = append(parts, name)
	}
	return strings.Join(parts, " ")
}

func attributes(list []*commonpb.KeyValue) map[string]string {
	all := map[string]string{}
	for _, a := range list {
		all[a.Key] = a.Value.GetStringValue()
	}
	return all
}

func TestOpenTelemetry(t *testing.T) {
	const trace, parent = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
	c := &collector{}
	server := httptest.NewServer(c)
	defer server.Close()
	dir := project{"hosts": localHosts(3), "site.yml": `
- name: First
  hosts: all
  gather_facts: false
  serial: 1
  tags: [web]
  tasks: [{name: Look, debug: }]
- name: Second
  hosts: all
  gather_facts: false
  tags: [web]
  vars: {ansible_become_password: hunter2}
  tasks:
    - {name: Ignored, fail: , ignore_errors: true, when: inventory_hostname == 'h0'}
    - {name: Break, fail: {msg: "no {{ ansible_become_password }}"}, when: inventory_hostname == 'h1', tags: [risky]}
`}.write(t)
	o := host.Options{Limit: "h0,h1", Tags: []string{"web"}, Settings: map[string]string{
		"ANSIBLE_CALLBACKS_ENABLED": "opentelemetry", "ANSIBLE_FORKS": "1", "no_proxy": "*", "TRACEPARENT": "00-" + trace + "-" + parent + "-01",
		"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": "", "OTEL_EXPORTER_OTLP_ENDPOINT": server.URL + "/",
		"OTEL_EXPORTER_OTLP_HEADERS": "Authorization=Bearer%20a=b", "OTEL_RESOURCE_ATTRIBUTES": "team=ops, service.name=deploy",
	}}
	if got := run(t, dir, o); got.stderr != "" {
		t.Fatal(got.stderr)
	}
	slices.SortStableFunc(c.spans, func(a, b *tracepb.Span) int { return int(a.StartTimeUnixNano - b.StartTimeUnixNano) })
	outer := &tracepb.Span{EndTimeUnixNano: 1 << 63}
	outer.TraceId, _ = hex.DecodeString(trace)
	outer.SpanId, _ = hex.DecodeString(parent)
	const want = "playwarden!(site.yml!(First(Look(h0) Look(h1)) Second(Ignored(h0 h1) Break!(h0 h1!))))"
	if got := c.tree(t, outer); got != want {
		t.Fatalf("the trace is\n%s\nwant\n%s", got, want)
	}
	if got := attributes(c.resource); got["service.name"] != "deploy" || got["team"] != "ops" {
		t.Errorf("the resource has %v", got)
	}
	for _, s := range c.spans {
		got := attributes(s.Attributes)
		switch {
		case strings.Contains(s.String(), "hunter2"),
			s.Name == "playwarden" && (len(got["ansible.run.id"]) != 36 || got["ansible.run.limit"] != "h0,h1" || got["ansible.run.tags"] != "web"),
			s.Name == "Break" && got["ansible.task.tags"] != "risky,web",
			s.Name == "h1" && s.Status != nil && !strings.Contains(s.Status.Message, "no ********"):
			t.Errorf("this span is wrong: %v", s)
		}
	}

	// A collector that refuses the spans costs a warning, and nothing else.
	o.Settings["OTEL_EXPORTER_OTLP_HEADERS"] = ""
	if got := run(t, dir, o); !strings.Contains(got.stderr, "requests were not delivered") || !strings.Contains(got.stderr, "answered 400") {
		t.Errorf("the warning is %q", got.stderr)
	}
}
