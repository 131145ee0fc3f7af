package plugintest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
)

// exchange is a request that a case expects, and the response to it.
type exchange struct {
	URL    string `json:"url"`
	Method string `json:"method"`
	// Runs, in a module's case, names those in which this is the answer. The default is all.
	Runs []string `json:"runs"`
	// Headers must be among the request's, and Body, if set, must be its body.
	Headers  map[string]string `json:"headers"`
	Body     *string           `json:"body"`
	Response struct {
		Status  int               `json:"status"`
		Headers map[string]string `json:"headers"`
		Body    string            `json:"body"`
		// JSON is a body that the case writes as YAML.
		JSON json.RawMessage `json:"json"`
	} `json:"response"`
}

// standInServer answers a case's requests, in their order. Nothing reaches the network.
type standInServer struct {
	waiting []exchange
	// surprise is about the first request that was not the one expected. The plugin may have passed over its failure.
	surprise error
}

func (s *standInServer) send(_ context.Context, request *abi.HTTP) (abi.Reply, error) {
	if s.surprise == nil && len(s.waiting) == 0 {
		s.surprise = fmt.Errorf("it asked for %s %s, which the case does not list under http", request.Method, request.URL)
	} else if s.surprise == nil {
		s.surprise = s.waiting[0].expect(request)
	}
	if s.surprise != nil {
		return abi.Reply{}, s.surprise
	}
	answered := s.waiting[0]
	s.waiting = s.waiting[1:]
	return answered.reply(request), nil
}

func (e exchange) reply(request *abi.HTTP) abi.Reply {
	answer := e.Response
	status, body := cmp.Or(answer.Status, http.StatusOK), cmp.Or(string(answer.JSON), answer.Body)
	response := &abi.HTTPResponse{Status: status, Reason: http.StatusText(status), URL: request.URL, Size: int64(len(body))}
	for _, name := range slices.Sorted(maps.Keys(answer.Headers)) {
		response.Headers = append(response.Headers, abi.Header{Name: strings.ToLower(name), Value: answer.Headers[name]})
	}
	return abi.Reply{HTTP: response, Data: []byte(body)}
}

func (e exchange) method() string { return cmp.Or(e.Method, http.MethodGet) }

func (e exchange) isFor(request *abi.HTTP) bool {
	return cmp.Or(request.Method, http.MethodGet) == e.method() && request.URL == e.URL
}

func (e exchange) expect(request *abi.HTTP) error {
	if !e.isFor(request) {
		return fmt.Errorf("it asked for %s %s; want %s %s", request.Method, request.URL, e.method(), e.URL)
	}
	sent := abi.HTTPResponse{Headers: request.Headers}
	for _, name := range slices.Sorted(maps.Keys(e.Headers)) {
		if got := sent.Header(name); got != e.Headers[name] {
			return fmt.Errorf("the header %s of its request for %s is %q; want %q", name, e.URL, got, e.Headers[name])
		}
	}
	if e.Body != nil && string(request.Data) != *e.Body {
		return fmt.Errorf("the body of its request for %s is %q; want %q", e.URL, request.Data, *e.Body)
	}
	return nil
}

func (s *standInServer) leftOver() error {
	if len(s.waiting) > 0 {
		return fmt.Errorf("it never asked for %s %s", s.waiting[0].method(), s.waiting[0].URL)
	}
	return nil
}
