package inventory

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

var exports = []struct {
	file     string
	document func(View) (*value.Map, error)
	encode   func(*value.Map) (string, error)
}{{"out.json", View.List, JSON}, {"out.yml", View.Tree, YAML}, {"out.toml", View.Tables, TOML}}

// randomINI draws groups that share hosts in different orders. A group's children have higher numbers, so none is its own.
func randomINI(t *rapid.T) string {
	var text strings.Builder
	hosts := rapid.SliceOfN(rapid.SampledFrom([]string{"b", "a", "h10", "h2", "Z", "yes", "12", "10.0.0.1", "::2"}), 0, 5)
	groups := append([]string{"all"}, rapid.Permutation([]string{"web", "db", "no", "app", "zone"}).Draw(t, "groups")...)
	fmt.Fprintln(&text, strings.Join(hosts.Draw(t, "loose"), "\n"))
	for _, i := range rapid.Permutation([]int{0, 1, 2, 3, 4, 5}).Draw(t, "sections") {
		fmt.Fprintf(&text, "[%s]\n%s\n[%[1]s:vars]\nfrom=%[1]s\n", groups[i], strings.Join(hosts.Draw(t, "hosts"), "\n"))
		if below := groups[i+1:]; len(below) > 0 {
			children := rapid.SliceOfN(rapid.SampledFrom(below), 0, 3).Draw(t, "children")
			fmt.Fprintf(&text, "[%s:children]\n%s\n", groups[i], strings.Join(children, "\n"))
		}
	}
	return text.String()
}

func TestExportsKeepEveryOrder(t *testing.T) {
	p := newProject(t, "")
	rapid.Check(t, func(t *rapid.T) {
		p.write("hosts", randomINI(t))
		view := View{Inventory: p.load("hosts"), AsWritten: rapid.Bool().Draw(t, "as written")}
		for _, export := range exports {
			document, err := export.document(view)
			p.must(err)
			text, err := export.encode(document)
			p.must(err)
			p.write(export.file, text)
			again := p.load(export.file)
			if before, after := view.Inventory.Groups(), again.Groups(); !value.Equal(before, after) {
				t.Fatalf("%s\nbefore %s\nafter  %s", text, value.Repr(before), value.Repr(after))
			}
			for _, h := range again.Hosts() {
				if before, after := p.vars(view.Inventory, h.Name), p.vars(again, h.Name); before != after {
					t.Fatalf("%s\n%s had %s, and has %s", text, h.Name, before, after)
				}
			}
		}
	})
}

func TestExportsKeepTrustAndSecrets(t *testing.T) {
	p := newProject(t, "-- hosts.yml --\nall: {hosts: {h: {t: '{{ a }}', u: !unsafe '{{ a }}', v: !vault '$ANSIBLE_VAULT;1.1;AES256'}}}")
	view := View{Inventory: p.load("hosts.yml")}
	for _, export := range exports {
		document, err := export.document(view)
		p.must(err)
		text, err := export.encode(document)
		if export.file == "out.toml" {
			p.expect(err != nil, "true")
			continue
		}
		p.must(err)
		p.write(export.file, text)
		again := p.load(export.file)
		vars, err := View{Inventory: again}.HostVars(again.Host("h"))
		p.must(err)
		p.expect(fmt.Sprintf("%T %T %T", vars.Value("t"), vars.Value("u"), vars.Value("v")), "*value.Template string *value.Encrypted")
	}
}
