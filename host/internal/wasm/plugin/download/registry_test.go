package download

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"
)

var errPassed = errors.New("passed on")

// nowhere stands in for the network.
type nowhere struct{}

func (nowhere) RoundTrip(*http.Request) (*http.Response, error) { return nil, errPassed }

func TestPlainHTTPStaysOnLoopback(t *testing.T) {
	for url, want := range map[string]bool{
		"https://registry.example/v2/": true, "http://127.0.0.1:5000/v2/": true, "http://[::1]/v2/": true, "http://localhost/v2/": true,
		"http://registry.example/v2/": false, "http://localhost.example/v2/": false, "http://192.0.2.1/token": false,
	} {
		_, err := encryptedOnly{nowhere{}}.RoundTrip(httptest.NewRequest(http.MethodGet, url, nil)) //nolint:bodyclose // There is no response.
		if errors.Is(err, errPassed) != want {
			t.Errorf("%s: %v", url, err)
		}
	}
}
