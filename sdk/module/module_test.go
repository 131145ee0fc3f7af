package module

import (
	"encoding/json"
	"errors"
	"fmt"
	"testing"

	"github.com/playwarden/playwarden/abi"
)

type named struct {
	Name string `json:"name"`
}

// answer is an engine that gives these responses, one for each request.
func answer(responses ...string) transport {
	return func([]byte) []byte {
		response := responses[0]
		responses = responses[1:]
		return []byte(response)
	}
}

func TestServe(t *testing.T) {
	tests := []struct {
		name      string
		run       func(*Call, named) (*Result, error)
		responses []string
		want      string
	}{
		{"keys keep their order", func(c *Call, a named) (*Result, error) {
			var family string
			r := &Result{Changed: c.Check && c.Fact("os_family", &family)}
			r.Set("z", a.Name).Set("a", 2.0).Set("none", []string(nil)).Set("z", family+"\n")
			r.Facts.Set("b", NewObject().Set("y", 1).Set("x", nil))
			r.Diffs = []Diff{{Before: "", After: "x"}}
			r.Warn("%d", 1)
			return r, nil
		}, nil, `{"changed":true,"z":"Debian\n","a":2.0,"none":[],"diff":{"before":"","after":"x"},"warnings":["1"],` +
			`"ansible_facts":{"b":{"y":1,"x":null}}}`},
		{"a failure keeps keys", func(_ *Call, a named) (*Result, error) {
			return NewResult().Set("name", a.Name), fmt.Errorf("outer: %w", Fail("inner").With("rc", 2))
		}, nil, `{"changed":false,"name":"n","rc":2,"failed":true,"msg":"outer: inner"}`},
		{"a batch fails at the first operation that is not tried", func(c *Call, _ named) (*Result, error) {
			b := c.Batch()
			tried := b.Try(abi.Op{Ping: &abi.Ping{}})
			b.Add(abi.Op{Ping: &abi.Ping{}})
			err := b.Send()
			return NewResult().Set("tried", tried.Error.Message).Set("missing", Is(err, abi.CodeNotFound)), errors.Join(err, b.Send())
		}, []string{`{"replies":[{"error":{"message":"one"}},{"error":{"code":"not_found","message":"two"}}]}`},
			`{"changed":false,"tried":"one","missing":true,"failed":true,"msg":"two"}`},
		{"a large file is read in parts", func(c *Call, _ named) (*Result, error) {
			data, err := c.ReadFile("big")
			return NewResult().Set("data", string(data)), err
		}, []string{`{"replies":[{"error":{"code":"too_large"}}]}`, `{"replies":[{"file":{"size":2}}]}`,
			`{"replies":[{"data":"YQ=="}]}`, `{"replies":[{"data":"Yg=="}]}`, `{"replies":[{}]}`},
			`{"changed":false,"data":"ab"}`},
		{"another module's result passes through", func(c *Call, a named) (*Result, error) { return c.HandOver("other", a) },
			[]string{handedOver(`{"z":1.0,"changed":true,"ansible_facts":{"b":1,"a":2},"failed":true}`)},
			`{"changed":true,"z":1.0,"failed":true,"ansible_facts":{"b":1,"a":2}}`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			Register(test.name, test.run)
			defer delete(handlers, test.name)
			input := fmt.Sprintf(`{"plugin":%q,"args":{"name":"n"},"check":true,"facts":{"os_family":"Debian"}}`, test.name)
			if got := string(serve([]byte(input), answer(test.responses...))); got != test.want {
				t.Errorf("got  %s\nwant %s", got, test.want)
			}
		})
	}
}

func handedOver(result string) string {
	response, _ := json.Marshal(abi.Response{Replies: []abi.Reply{{Data: []byte(result)}}})
	return string(response)
}
