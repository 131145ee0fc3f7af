package firewall

import "testing"

func TestAnswerFollowsAdvice(t *testing.T) {
	for output, want := range map[string]string{"yes\n": "yes", "Use --zone=dmz.\n\nno\n": "no", "": ""} {
		if got := lastLine([]byte(output)); got != want {
			t.Errorf("%q: got %q, want %q", output, got, want)
		}
	}
}
