package inventory

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/templar"
)

// project is a folder of sources. A file that starts with #! is executable.
type project struct {
	testing.TB
	dir      string
	env      map[string]string
	warnings []string
}

func newProject(tb testing.TB, archive string) *project {
	p := &project{TB: tb, dir: tb.TempDir(), env: map[string]string{}}
	for _, f := range txtar.Parse([]byte(archive)).Files {
		p.write(f.Name, string(f.Data))
	}
	return p
}

func (p *project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(diag.Format(err))
	}
}

func (p *project) write(name, text string) {
	path, mode := filepath.Join(p.dir, name), os.FileMode(0o644)
	if strings.HasPrefix(text, "#!") {
		mode = 0o755
	}
	p.must(os.MkdirAll(filepath.Dir(path), 0o755))
	p.must(os.WriteFile(path, []byte(text), mode))
}

func (p *project) try(sources ...string) (*Inventory, error) {
	c, err := config.Load(config.Options{Dir: p.dir, Env: func(name string) (string, bool) { v, ok := p.env[name]; return v, ok }})
	p.must(err)
	return Load(sources, Options{
		Config: c, Templar: templar.New(templar.Options{}),
		Warn: func(w diag.Warning) { p.warnings = append(p.warnings, w.String()) },
	})
}

func (p *project) load(sources ...string) *Inventory {
	p.Helper()
	inv, err := p.try(sources...)
	p.must(err)
	return inv
}

func (p *project) vars(inv *Inventory, host string, dirs ...string) string {
	vars, err := View{Inventory: inv, PlaybookDirs: dirs}.HostVars(inv.Host(host))
	p.must(err)
	return value.Repr(vars)
}

func (p *project) expect(got any, want string) {
	p.Helper()
	if text := fmt.Sprint(got); text != want {
		p.Errorf("got  %s\nwant %s", text, want)
	}
}

const fleet = `
-- hosts --
loose:2222
both
[zed]
z2
z1
both
[::1]:44
10.0.0.[1:3:2]:99
w[09:10]-[a:b]
[par:children]
kid2 # attached only once it is declared
kid1
[kid1]
k1
z1
[kid2]
k2
both
[par]
p1
[empty]
[all]
inall
[kid2:children]
deep
[deep]
d1
`

func TestOrder(t *testing.T) {
	p := newProject(t, fleet)
	inv := p.load("hosts", "l1,l2:33")
	p.expect(namesOf(inv.Hosts()), "[inall loose l1 l2 z2 z1 both ::1 10.0.0.1 10.0.0.3 w09-a w09-b w10-a w10-b p1 k1 k2 d1]")
	p.expect(value.Repr(inv.Groups().Value("ungrouped")), "['loose', 'l1', 'l2', 'inall']")
	p.expect(inv.Groups().Keys(), "[all ungrouped zed par kid1 kid2 empty deep]")
	p.expect(value.Repr(inv.Magic(inv.Host("both")).Value("group_names")), "['kid2', 'par', 'zed']")
	p.expect(inv.Magic(inv.Host("10.0.0.1")).Value("inventory_hostname_short"), "10.0.0.1")
	p.expect(p.vars(inv, "localhost")+p.vars(inv, "l2"), "{'ansible_port': 44}{'ansible_port': 33}")
}

func TestPatterns(t *testing.T) {
	p := newProject(t, fleet)
	inv := p.load("hosts")
	for pattern, want := range map[string]string{
		"par": "[p1 k1 z1 k2 both d1] []", "par[0]": "[p1] []", "par[-1]": "[d1] []", "par[1:2]": "[k1 z1] []",
		"par[4:]": "[both d1] []", "par[4:99]": "[both d1] []", "par[2:1]": "[] []", "par[:2]": "[] [par[:2]]",
		"k*": "[k1 z1 k2 both d1] []", "~(z|k)1": "[z1 k1] []", "z?": "[z2 z1] []", "z[12]": "[] [z]", "10.0.*": "[10.0.0.1 10.0.0.3] []",
		"!zed": "[inall loose p1 k1 k2 d1] []", "!zed:par": "[p1 k1 k2 d1] []", "par:&zed": "[z1 both] []", "z1,&par,z2": "[z1] []",
		"both, kid1": "[both k1 z1] []", "z1 z2": "[z1 z2] []", "par,!kid1[0]": "[p1 z1 k2 both d1] []", "zed[0]:par[0]": "[z2 p1] []",
		"::1": "[::1] []", "localhost": "[::1] []", "10.0.0.1:z1": "[10.0.0.1 z1] []", "empty": "[] []", "zed:&none": "[] [none]", "": "[] []",
	} {
		hosts, unmatched, err := inv.Select(pattern)
		p.must(err)
		p.expect(fmt.Sprint(pattern, namesOf(hosts), unmatched), pattern+want)
	}
	for _, pattern := range []string{"par[6]", "par[-7]", "~(", "par,!"} {
		if _, _, err := inv.Select(pattern); err == nil {
			t.Errorf("%s was accepted", pattern)
		}
	}
}

func TestLimitJudgesLaterHosts(t *testing.T) {
	p := newProject(t, fleet)
	p.write("limit", "\ufeffkid1\r\n\r\n!z1\r\nnone")
	inv := p.load("hosts")
	allowed, unmatched, err := inv.Limit("@limit,d1")
	p.must(err)
	_, err = inv.AddHost("new", []string{"kid1"}, nil)
	p.must(err)
	p.expect([]any{unmatched, allowed(inv.Host("k1")), allowed(inv.Host("z1")), allowed(inv.Host("d1")), allowed(inv.Host("new"))},
		"[[none] true false true true]")
}

func TestLiterals(t *testing.T) {
	for text, want := range map[string]string{
		"1_000": "1000", "0x1f": "31", "0o17": "15", "00": "0", "-5": "-5", "1e3": "1000.0", "1.": "1.0", "True": "True", "None": "None",
		`[1, 'a', {'k': (1,2)}]`: "[1, 'a', {'k': [1, 2]}]", "1,2": "[1, 2]", "{1, 2}": "[1, 2]", "(1)": "1", "{}": "{}", "1 # why": "1",
		`'a' "b"`: "'ab'", `'\n\x41\101\d\''`: `"\nAA\\d'"`, `r'\n'`: `'\\n'`, `'''a'b'''`: `"a'b"`, "99999999999999999999": "99999999999999999999",
		"010": "", "true": "", "Trueish": "", "1+2": "", "1j": "", "": "", "1.2.3": "", "{{ 1 }}": "", "'a": "", "[1,,]": "", "{1: 2, 3}": "", "-": "",
	} {
		got := ""
		if v, ok := parseLiteral(text, func(s string) any { return s }); ok {
			got = value.Repr(v)
		}
		if got != want {
			t.Errorf("%s gave %s, want %s", text, got, want)
		}
	}
}

func TestPrecedence(t *testing.T) {
	p := newProject(t, `
-- inv/hosts.yml --
all:
  vars: {a: all, b: all, m: {x: 1}}
  children:
    zz: {hosts: {h: {f: host, g: host}}, vars: {p: zz}}
    aa: {hosts: {h: }, vars: {b: group, c: group, p: aa, ansible_group_priority: 2, m: {y: 2}}}
-- inv/group_vars/all.yml --
{c: all-file, d: all-file}
-- play/group_vars/all/one.yml --
{d: play-all, e: play-all}
-- inv/group_vars/zz --
{e: group-file, f: group-file}
-- inv/host_vars/h.json --
{"g": "host-file", "i": "host-file"}
-- play/host_vars/h.yaml --
i: play-host
`)
	const common = "{'a': 'all', 'b': 'group', 'c': 'all-file', 'd': 'play-all', 'e': 'group-file', 'f': 'host', 'g': 'host-file', 'i': 'play-host', "
	p.expect(p.vars(p.load("inv"), "h", p.dir+"/play"), common+"'m': {'y': 2}, 'p': 'aa'}")
	p.env["ANSIBLE_HASH_BEHAVIOUR"] = "merge"
	p.expect(p.vars(p.load("inv/hosts.yml"), "h", p.dir+"/play"), common+"'m': {'x': 1, 'y': 2}, 'p': 'aa'}")
}

func TestFormats(t *testing.T) {
	p := newProject(t, `
-- inv/1-script --
#!/bin/sh
[ "$1" = --list ] && echo '{"s": {"hosts": ["s2", "s1"], "children": ["t"]}, "old": ["s1"]}' || echo "{\"me\": \"$2\"}"
-- inv/2.toml --
[t.hosts]
t2 = {n = 1}
t1 = {}
-- inv/3.yml --
plugin: generator
hosts: {name: "g{{ n }}", parents: [{name: "n{{ n }}", vars: {n: "{{ n }}"}, parents: [{name: gen}]}]}
layers: {n: [2, 1]}
-- inv/4.yml --
plugin: ansible.builtin.constructed
compose: {twice: n * 2}
groups: {big-one: twice > 2}
keyed_groups:
  - {key: "{'a.b': me, 'c': ''}", prefix: k, trailing_separator: false, parent_group: keyed}
-- inv/notes.md --
not read
`)
	inv := p.load("inv")
	p.expect(value.Repr(inv.Groups()), "{'all': ['s2', 's1', 'g2', 't2', 't1', 'g1'], 'ungrouped': [], 's': ['s2', 's1', 't2', 't1'], "+
		"'t': ['t2', 't1'], 'old': ['s1'], 'n2': ['g2'], 'gen': ['g2', 'g1'], 'n1': ['g1'], 'k_a_b_s2': ['s2'], 'keyed': ['s2', 's1'], "+
		"'k_c': ['s2', 's1'], 'k_a_b_s1': ['s1'], 'big_one': ['g2']}")
	p.expect(p.vars(inv, "s1")+p.vars(inv, "t2"), "{'me': 's1'}{'n': 1, 'twice': 2}")
	p.expect(p.warnings, "[]")
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	p := newProject(t, "")
	p.write("hosts", "\ufeff[web]\r\n\tw1\tport=1\t# one\r\n[web:vars]\r\nname = a b")
	p.must(os.Chmod(p.dir+"/hosts", 0o755))
	p.expect(p.vars(p.load("hosts"), "w1"), "{'name': 'a b', 'port': 1}")
}

func TestPipes(t *testing.T) {
	p := newProject(t, "")
	for _, text := range []string{"[web]\nw1\n", "web: {hosts: {w1: }}\n"} {
		r, w, err := os.Pipe()
		p.must(err)
		_, err = w.WriteString(text)
		p.must(errors.Join(err, w.Close()))
		p.expect(namesOf(p.load(fmt.Sprint("/dev/fd/", r.Fd())).Hosts()), "[w1]")
		p.must(r.Close())
	}
}

func TestBadSources(t *testing.T) {
	for _, c := range [][3]string{
		{"a", "[a]\nh1 foo", `a:2: cannot use this inventory source: expected name=value after the host, not "foo"`},
		{"a", "[web]\n[wbe:vars]", `did you mean "web"?`},
		{"a", "[a:children]\nb\n[b:children]\na", "a:4: cannot use this inventory source: the group a cannot be a child of b"},
		{"a", "h[01:100]", "the same number of digits"},
		{"a", "#!/bin/sh\necho broken >&2; exit 3", "exit status 3\nbroken"},
		{"a", "#!/bin/sh\necho []", "not a JSON object"},
		{"a.yml", "all:\n  hosts: [a]", "a.yml:2:3: cannot use this inventory source: the hosts of the group all must be a mapping"},
		{"a.yml", "all:\n  hosts:\n    12: {}", "a.yml:3:5: cannot use this inventory source: a host's name must be a string"},
		{"a.yml", "all:\n  hosts: {a\n", "a.yml:"},
		{"a.toml", "\n[a", "a.toml:2"},
	} {
		p := newProject(t, "")
		p.write(c[0], c[1])
		if p.load(c[0]); len(p.warnings) != 2 || !strings.Contains(p.warnings[0], c[2]) {
			t.Errorf("%q warned %q, want %q", c[1], p.warnings, c[2])
		}
		p.env["ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED"] = "1"
		if _, err := p.try(c[0], "good,"); err == nil || !strings.Contains(diag.Format(err), c[2]) {
			t.Errorf("%q failed with %v, want %q", c[1], err, c[2])
		}
	}
}

func TestPluginsAreRefusedByName(t *testing.T) {
	p := newProject(t, "-- cloud.yml --\nplugin: amazon.aws.aws_ec2\n-- hosts --\nh\n")
	if _, err := p.try("hosts", "cloud.yml"); err == nil || !strings.Contains(err.Error(), "amazon.aws.aws_ec2 is not supported") {
		t.Errorf("the inventory plugin gave %v", err)
	}
}

func TestEditsSurviveRefresh(t *testing.T) {
	p := newProject(t, "-- hosts --\nold\ngone\n-- group_vars/made --\nv: 1")
	inv := p.load("hosts")
	old, local := inv.Host("old"), inv.Host("localhost")
	var changes []bool
	for range 2 {
		added, err := inv.AddHost("new", nil, value.MapOf("n", 1))
		p.must(err)
		changes = append(changes, added)
		for _, h := range []*Host{old, local, inv.Host("gone")} {
			grouped, err := inv.AddToGroup(h, "made", []string{"above"})
			p.must(err)
			changes = append(changes, grouped)
		}
	}
	p.expect(changes, "[true true true true false false false false]")
	p.write("hosts", "fresh\nold")
	p.must(inv.Refresh())
	p.expect(value.Repr(inv.Groups()),
		"{'all': ['new', 'fresh', 'old'], 'ungrouped': ['fresh', 'new'], 'made': ['old', 'localhost'], 'above': ['old', 'localhost']}")
	p.expect([]any{inv.Host("old") == old, inv.Host("127.0.0.1") == local, p.vars(inv, "old")}, "[true true {'v': 1}]")
}

func TestConcurrentUse(t *testing.T) {
	p := newProject(t, "-- hosts --\nh[1:50]")
	inv := p.load("hosts")
	var wg sync.WaitGroup
	for _, h := range inv.Hosts() {
		wg.Go(func() {
			_, errGroup := inv.AddToGroup(h, "made", nil)
			_, errHost := inv.AddHost(h.Name, nil, value.MapOf("n", 1))
			if _, err := inv.Vars(h, nil); err != nil || errGroup != nil || errHost != nil || !inv.Groups().Has("made") {
				t.Error(err, errGroup, errHost)
			}
		})
	}
	wg.Wait()
	made, _, err := inv.Select("made:!ungrouped")
	p.must(err)
	p.expect(len(made), "50")
}

func BenchmarkHundredThousandHosts(b *testing.B) {
	var ini, yml strings.Builder
	for i := range 100_000 {
		if i%100 == 0 {
			fmt.Fprintf(&ini, "[rack%d]\n", i/100)
			fmt.Fprintf(&yml, "rack%d:\n  hosts:\n", i/100)
		}
		fmt.Fprintf(&ini, "h%d.example ansible_host=10.0.%d.%d slot=%d\n", i, i/256%256, i%256, i)
		fmt.Fprintf(&yml, "    h%d.example: {ansible_host: 10.0.%d.%d, slot: %d}\n", i, i/256%256, i%256, i)
	}
	p := newProject(b, "-- group_vars/all --\na: 1\n-- hosts --\n"+ini.String()+"-- hosts.yml --\n"+yml.String())
	for _, source := range []string{"hosts", "hosts.yml"} {
		b.Run(source, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				inv := p.load(source)
				hosts, _, err := inv.Select("rack*:!h1*")
				p.must(err)
				for _, h := range hosts {
					_, err := inv.Vars(h, nil)
					p.must(err)
				}
			}
		})
	}
}
