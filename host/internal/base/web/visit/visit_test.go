package visit

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/playwarden/playwarden/abi"
)

func TestEachServerGetsOnlyItsOwn(t *testing.T) {
	locations := []string{"https://xn--bcher-kva.example/b", "//other.example/c", ""}
	var sent []string
	send := func(_ context.Context, op *abi.HTTP) (abi.Reply, error) {
		response := &abi.HTTPResponse{Status: 200}
		if location := locations[len(sent)]; location != "" {
			response.Status = 302
			response.Headers = []abi.Header{{Name: "location", Value: location}, {Name: "set-cookie", Value: `s="a b"; Path=/`}}
		}
		sent = append(sent, fmt.Sprint(op.URL, " ", op.Headers))
		return abi.Reply{HTTP: response}, nil
	}
	_, err := Do(t.Context(), &abi.HTTP{URL: "http://me:pw@Bücher.example/a", Basic: true, Redirects: abi.RedirectSafe}, send)
	want := []string{
		"http://xn--bcher-kva.example/a [{Authorization Basic bWU6cHc= false}]",
		`https://xn--bcher-kva.example/b [{Cookie s="a b" false} {Authorization Basic bWU6cHc= false}]`,
		"https://other.example/c []",
	}
	if err != nil || !slices.Equal(sent, want) {
		t.Errorf("sent %q (%v), want %q", sent, err, want)
	}
}
