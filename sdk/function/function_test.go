package function

import (
	"errors"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/abi"
)

func TestServeAnswersWithAValueOrAnError(t *testing.T) {
	Filter("repeat", func(c *Call, text string, args struct{ Times int }) (string, error) {
		if args.Times < 0 {
			return "", errors.New("times is negative")
		}
		c.Secret = text == "secret"
		return strings.Repeat(text, args.Times), nil
	})
	for input, want := range map[string]string{
		`{"plugin":"repeat","value":"ab","args":{"times":2}}`:     `{"value":"abab"}`,
		`{"plugin":"repeat","value":"secret","args":{"times":1}}`: `{"value":"secret","secret":true}`,
		`{"plugin":"repeat","value":"ab","args":{"times":-1}}`:    `{"error":"times is negative"}`,
		`{"plugin":"other"}`: `{"error":"the manifest names other, but no filter is registered under that name"}`,
	} {
		if got := string(serve(abi.KindFilter, []byte(input))); got != want {
			t.Errorf("%s gave %s, want %s", input, got, want)
		}
	}
}
