// Package redhat holds the modules for dnf and rpm, and for their repositories and keys.
package redhat

import (
	"cmp"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/plugins/modules/packages/tool"
	"github.com/playwarden/playwarden/sdk/module"
)

const builtin = "ansible.builtin."

// The values of the option state.
const (
	present = "present"
	absent  = "absent"
	latest  = "latest"
)

const (
	// rpmFormat has rpm print the columns that parseBuilds reads, with none for a field that is not set.
	rpmFormat = `%{NAME}\t%{EPOCH}\t%{VERSION}\t%{RELEASE}\t%{ARCH}\t@System\n`
	none      = "(none)"
)

// A build is one version of a package, for one architecture.
type build struct{ name, epoch, version, release, arch, repo string }

func parseBuilds(output string) (builds []build) {
	for _, row := range tool.Rows(output, 6) {
		builds = append(builds, build{row[0], strings.TrimPrefix(row[1], none), row[2], row[3], row[4], row[5]})
	}
	return builds
}

// query returns the command line of a query of the rpm database under root.
func query(root string, words ...string) []string {
	return append([]string{"rpm", "--root", root, "--nodigest", "--nosignature", "-q", "--qf", rpmFormat}, words...)
}

func installedBuilds(c *module.Call, root string) ([]build, error) {
	output, err := tool.Output(c, query(root, "-a")...)
	return parseBuilds(output), err
}

func (b build) String() string {
	epoch := ""
	if b.epoch != "" && b.epoch != "0" {
		epoch = b.epoch + ":"
	}
	return b.name + "-" + epoch + b.version + "-" + b.release + "." + b.arch
}

// is reports whether a spec names this build: by its name, with more of its version and architecture, or by a
// comparison such as "NAME >= 1.0".
func (b build) is(spec string) bool {
	if words := strings.Fields(spec); len(words) == 3 {
		other := b
		other.epoch, other.version, other.release = tool.SplitVersion(words[2])
		other.epoch, other.release = cmp.Or(other.epoch, b.epoch), cmp.Or(other.release, b.release)
		return words[0] == b.name && tool.Holds(b.compare(other), words[1])
	}
	if !tool.IsPattern(spec) && !strings.HasPrefix(spec, b.name) {
		return false
	}
	forms := []string{b.name, b.name + "." + b.arch}
	for _, version := range []string{b.version, cmp.Or(b.epoch, "0") + ":" + b.version} {
		version = b.name + "-" + version
		forms = append(forms, version, version+"."+b.arch, version+"-"+b.release, version+"-"+b.release+"."+b.arch)
	}
	if tool.IsPattern(spec) { // A pattern for names, such as "foo-*", must not match foo by its version.
		if _, rest, found := strings.Cut(spec, b.name+"-"); found && strings.Trim(rest, "*") == "" {
			forms = forms[:1]
		}
	}
	return slices.ContainsFunc(forms, func(form string) bool { return tool.Matches(spec, form) })
}

// replaces reports whether both are the same package, so that installing one removes the other.
func (b build) replaces(other build) bool {
	return b.name == other.name && (b.arch == other.arch || b.arch == "noarch" || other.arch == "noarch")
}

func (b build) compare(other build) int {
	return cmp.Or(tool.CompareNumbers(b.epoch, other.epoch), compareLabels(b.version, other.version), compareLabels(b.release, other.release))
}

const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

// The kinds of a label's segments, from the oldest to the newest.
const (
	tilde = iota
	end
	caret
	word
	number
)

// compareLabels orders two versions or releases as rpm does.
func compareLabels(a, b string) int {
	for {
		kindA, textA, restA := nextSegment(a)
		kindB, textB, restB := nextSegment(b)
		order := cmp.Compare(textA, textB)
		if kindA == number {
			order = tool.CompareNumbers(textA, textB)
		}
		if order = cmp.Or(cmp.Compare(kindA, kindB), order); order != 0 || kindA == end {
			return order
		}
		a, b = restA, restB
	}
}

func nextSegment(label string) (kind int, text, rest string) {
	start := strings.IndexAny(label, letters+tool.Digits+"~^")
	if start < 0 {
		return end, "", ""
	}
	switch label = label[start:]; label[0] {
	case '~':
		return tilde, "", label[1:]
	case '^':
		return caret, "", label[1:]
	}
	if text, rest = tool.CutDigits(label); text != "" {
		return number, text, rest
	}
	rest = strings.TrimLeft(label, letters)
	return word, label[:len(label)-len(rest)], rest
}

// List describes each installed package for package_facts.
func List(c *module.Call, found func(name string, details *module.Object)) error {
	builds, err := installedBuilds(c, "/")
	for _, b := range builds {
		details := module.NewObject().Set("name", b.name).Set("version", b.version).Set("release", b.release).Set("epoch", nil).Set("arch", nil)
		if b.epoch != "" {
			details.Set("epoch", b.epoch)
		}
		if b.arch != none {
			details.Set("arch", b.arch)
		}
		found(b.name, details)
	}
	return err
}
