package inventory

import (
	"slices"
	"testing"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/internal/testing/testfuzz"
)

const fuzzedHosts = `solo:2222 a=1 b="two words" c='[1, {"d": (2, None)}]' # note
[web]
web[01:03].example.com ansible_port=22
[db]
db-[a:c:2]
[::1]:22
[site:children]
web
db
[site:vars]
; note
motd = {{ a }} b
`

func FuzzINI(f *testing.F) {
	testfuzz.Seed(f, fuzzedHosts, "[a:children]\nb\n[b:children]\nc\n[c]\nh x=-0x1f y=1e3 z=b'\\x41'\n", "h[1:2][a:b] v={1,2} w=\"'a' 'b'\"\r\n")
	p := newProject(f, "")
	f.Fuzz(func(t *testing.T, text []byte) {
		p.TB, p.warnings = t, nil
		p.write("hosts.ini", " "+string(text)) // With the space, it is never a script.
		inv, err := p.try("hosts.ini")
		if err != nil {
			if diag.Format(err) == "" {
				t.Errorf("%q is refused without a reason", text)
			}
			return
		}
		hosts, _, err := inv.Select("all")
		p.must(err)
		for _, host := range hosts {
			if host.Name == "" || inv.Host(host.Name) != host {
				t.Errorf("%q gives the host %q, which cannot be found by its name", text, host.Name)
			}
		}
	})
}

func FuzzPattern(f *testing.F) {
	testfuzz.Seed(f, "site:&web:!web02*", "web[0:1],db[-1],solo", `~(web|db).*\.com`, "all[1:]:!db-?", "[::1],web[0-1].example.[a-z]om")
	inv := newProject(f, "-- hosts --\n"+fuzzedHosts).load("hosts")
	f.Fuzz(func(t *testing.T, pattern []byte) {
		hosts, _, err := inv.Select(string(pattern))
		again, _, _ := inv.Select(string(pattern))
		if err == nil && (!slices.Equal(hosts, again) || len(setOf(hosts)) != len(hosts)) {
			t.Errorf("%q gives %v, and then %v", pattern, hosts, again)
		}
	})
}
