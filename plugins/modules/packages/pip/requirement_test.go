package pip

import (
	"slices"
	"testing"
)

func TestAccepts(t *testing.T) {
	for text, want := range map[string]bool{
		"a": true, "a==1.4.2.0": true, "a[x] >=1.4, <2": true, "a~=1.3": true, "a==1.*": true, "a>1.4.2rc1": true,
		"a<1.4.2.post1": true, "a>1.4.2.dev9; python_version < '4'": true, "a<1!0": true,
		"a~=1.3.0": false, "a!=1.4.*": false, "a>=1.10": false, "a!=1.4.2": false, "a<1.4.2": false,
	} {
		if r := parseRequirement(text); r.name != "a" || r.accepts("1.4.2+local") != want {
			t.Errorf("%+v: want %t", r, want)
		}
	}
}

func TestRejoin(t *testing.T) {
	if got := rejoin([]string{"a>1", "<2", "b[x", "y]", "c"}); !slices.Equal(got, []string{"a>1,<2", "b[x,y]", "c"}) {
		t.Errorf("got %q", got)
	}
}
