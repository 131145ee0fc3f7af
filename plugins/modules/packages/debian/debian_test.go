package debian

import (
	"cmp"
	"reflect"
	"testing"

	"github.com/playwarden/playwarden/abi"
)

func TestCompareVersions(t *testing.T) {
	ascending := []string{
		"1.0~~", "1.0~rc1", "1.0", "1.0-1~bpo1", "1.0-1", "1.0-1+deb12u1", "1.0-2", "1.0-10", "1.0a", "1.0+git", "1.0.1", "1.9",
		"1.10", "1.100000000000000000000", "1:0.1", "10:0",
	}
	for i, a := range ascending {
		for j, b := range ascending {
			if got := compareVersions(a, b); got != cmp.Compare(i, j) {
				t.Errorf("compareVersions(%q, %q) = %d", a, b, got)
			}
		}
	}
	if compareVersions("0:1.01-0", "1.1") != 0 {
		t.Error("zeros must not count")
	}
}

func TestStatusTellsArchitecturesApart(t *testing.T) {
	s, err := parseStatus(&abi.Exit{Code: 1, Stdout: []byte(
		"dpkg\tamd64\t1\tadmin\tii \nlibc6\ti386\t2\tlibs\thi \nlibc6\tamd64\t2\tlibs\trc \ndoc\tall\t3\tdoc\tiF \ngone\t\t\t\tun \n")})
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]byte{"libc6": 'c', "libc6:amd64": 'c', "libc6:i386": 'i', "doc:amd64": 'F', "gone": 0, "dpkg:i386": 0} {
		if got := s.find(name).state; got != want {
			t.Errorf("%s has the state %q, want %q", name, got, want)
		}
	}
}

func TestPolicyGivesVersionsAndOrigins(t *testing.T) {
	offers := parsePolicy(`foo:
  Installed: 1.0
  Candidate: 1.0
  Version table:
     2.0 100 (phased 10%)
        100 http://example.com backports/main amd64 Packages
 *** 1.0 1001
       1001 http://example.com stable/main amd64 Packages
        100 /var/lib/dpkg/status
virtual:
  Installed: (none)
  Candidate: (none)
  Version table:
`)
	versions := []offeredVersion{{"2.0", 100, []int{100}}, {"1.0", 1001, []int{1001, 100}}}
	want := map[string]*offer{"foo": {"1.0", versions, "http://example.com stable/main amd64 Packages"}, "virtual": {}}
	if !reflect.DeepEqual(offers, want) {
		t.Fatalf("got %+v and %+v", offers["foo"], offers["virtual"])
	}
	for text, want := range map[string]string{"foo": "1.0", "foo=*": "2.0", "foo=3": "", "foo>=0.5": "1.0", "foo>=2": ""} {
		if s, _ := parseSpec(text); s.best(offers["foo"]) != want {
			t.Errorf("%s chooses %q, want %q", text, s.best(offers["foo"]), want)
		}
	}
	offers["foo"].versions[0].priority = -1
	for text, want := range map[string]string{"foo=*": "1.0", "foo=2.0": ""} {
		if s, _ := parseSpec(text); s.best(offers["foo"]) != want {
			t.Errorf("against a pin, %s chooses %q, want %q", text, s.best(offers["foo"]), want)
		}
	}
	origins := parseOrigins("Package files:\n 500 http://example.com stable/main amd64 Packages\n" +
		"     release v=12,o=Example, Inc.,a=stable,c=main\n     origin example.com\n")
	if got := origins[offers["foo"].index]; got != "Example, Inc." {
		t.Errorf("the origin is %q", got)
	}
}

func TestEditSources(t *testing.T) {
	const source = "deb http://a b c"
	for _, c := range []struct {
		text, want  string
		wanted, has bool
	}{
		{"deb  http://a b c # why\n", "deb  http://a b c # why\n", true, true},
		{"# deb http://a b c\n", "deb http://a b c\n", true, true},
		{"deb-src http://a b c\n", "deb-src http://a b c\n", true, false},
		{"#deb http://a b c\ndeb http://a b c\nother", "#deb http://a b c\nother", false, false},
	} {
		if got, has := editSources(c.text, source, c.wanted); got != c.want || has != c.has {
			t.Errorf("editSources(%q, %t) = %q, %t", c.text, c.wanted, got, has)
		}
	}
}
