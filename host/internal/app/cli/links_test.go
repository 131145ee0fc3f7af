package cli

import (
	"strings"
	"testing"
)

func TestLinks(t *testing.T) {
	for name, want := range map[string]struct {
		code int
		text string
	}{
		"ansible-galaxy":  {0, "playwarden galaxy"},
		"ansible-pull":    {0, "--only-if-changed"},
		"ansible-console": {1, "does not have ansible-console"},
		"ansible-test":    {1, "does not have ansible-test"},
	} {
		var output strings.Builder
		if code := Main(t.Context(), []string{"/bin/" + name, "--help"}, nil, &output, &output); code != want.code || !strings.Contains(output.String(), want.text) {
			t.Errorf("%s exits with %d, and says:\n%s", name, code, &output)
		}
	}
}
