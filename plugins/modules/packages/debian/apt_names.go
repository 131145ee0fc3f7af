package debian

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/plugins/modules/packages/tool"
	"github.com/playwarden/playwarden/sdk/module"
)

// A spec is a package as a task names it: NAME, NAME=VERSION or NAME>=VERSION.
type spec struct {
	name, operator, version string
	// matched says that the task did not spell the name out, but gave a pattern.
	matched bool
}

func parseSpec(text string) (spec, error) {
	if strings.Count(text, "=") > 1 {
		return spec{}, fmt.Errorf("%q is not a package: write NAME, NAME=VERSION or NAME>=VERSION", text)
	}
	for _, operator := range []string{">=", "="} {
		if name, version, found := strings.Cut(text, operator); found && version != "" {
			return spec{name: name, operator: operator, version: version}, nil
		}
	}
	return spec{name: strings.TrimSuffix(text, "=")}, nil
}

func (s spec) String() string { return s.name + s.operator + s.version }

func (s spec) accepts(version string) bool {
	switch s.operator {
	case "=":
		return tool.Matches(s.version, version)
	case ">=":
		return compareVersions(version, s.version) >= 0
	}
	return true
}

// best returns the version to install, or "". A version that the task asks for outranks all that apt has by default,
// but the administrator's pins for the package keep their priorities.
func (s spec) best(o *offer) string {
	const asked = 1001
	choice := o.candidate
	if s.operator == "=" {
		highest := 0 // A priority below zero forbids a version.
		choice = ""
		for _, v := range o.versions {
			priority := v.priority
			if s.accepts(v.number) && !v.pinned() {
				priority = asked
			}
			if priority > highest {
				choice, highest = v.number, priority
			}
		}
	}
	if choice == "" || !s.accepts(choice) {
		return ""
	}
	return choice
}

func specNames(specs []spec) (names []string) {
	for _, s := range specs {
		names = append(names, s.name)
	}
	return names
}

// expand replaces each name that has wildcards by the names that apt knows for it.
func (r *aptRun) expand() (specs []spec, err error) {
	for _, s := range r.specs {
		if !tool.IsPattern(s.name) {
			specs = append(specs, s)
			continue
		}
		pattern, arch, qualified := strings.Cut(s.name, ":")
		output, err := tool.Output(r.call, "apt-cache", "pkgnames", pattern[:strings.IndexAny(pattern+"*", tool.Wildcards)])
		if err != nil {
			return nil, err
		}
		names := slices.AppendSeq(strings.Fields(output), maps.Keys(r.status.records))
		names = slices.DeleteFunc(names, func(name string) bool { return strings.Contains(name, ":") || !tool.Matches(pattern, name) })
		if len(names) == 0 && r.State != absent {
			return nil, module.Fail("No package(s) matching '%s' available", s.name)
		}
		slices.Sort(names)
		s.matched = true
		for _, s.name = range slices.Compact(names) {
			if qualified {
				s.name += ":" + arch
			}
			specs = append(specs, s)
		}
	}
	return specs, nil
}

func (r *aptRun) remove() error {
	specs, err := r.expand()
	if err != nil {
		return err
	}
	var names []string
	for _, s := range specs {
		if found := r.status.find(s.name); found.unpacked() && s.accepts(found.version) || found.state == 'c' && r.Purge {
			names = append(names, found.name)
		}
	}
	if len(names) > 0 {
		_, err = r.get(r.flags().If(r.Purge, "--purge").If(r.Autoremove, "--auto-remove").If(true, "-q"), append([]string{"remove"}, names...)...)
	}
	return err
}

func (r *aptRun) install() error {
	specs, err := r.expand()
	if err != nil {
		return err
	}
	if r.State == buildDep {
		return r.installBuildDeps(specs)
	}
	operands, err := r.choose(specs)
	if err != nil {
		return err
	}
	if len(operands) > 0 {
		flags := r.installFlags().If(r.OnlyUpgrade, "--only-upgrade").If(r.State == fixed, "--fix-broken")
		if _, err := r.get(flags, append([]string{"install"}, operands...)...); err != nil {
			return err
		}
	}
	return r.markWanted(specs)
}

func (r *aptRun) installBuildDeps(specs []spec) error {
	words := []string{"build-dep"}
	for _, s := range specs {
		words = append(words, s.String())
	}
	if len(specs) == 0 {
		return nil
	}
	_, err := r.get(r.installFlags(), words...)
	return err
}

// seeksNewest reports whether a version that fits is not enough. As in Ansible, a version with wildcards asks for the
// newest that matches, whatever the state.
func (r *aptRun) seeksNewest(s spec) bool { return r.State == latest || tool.IsPattern(s.version) }

// choose returns what apt-get must be asked to install. It loads apt's lists only if dpkg's database leaves doubt.
func (r *aptRun) choose(specs []spec) (operands []string, err error) {
	open := slices.DeleteFunc(slices.Clone(specs), func(s spec) bool {
		found := r.status.find(s.name)
		return found.installed() && s.accepts(found.version) && !r.seeksNewest(s)
	})
	if len(open) == 0 {
		return nil, nil
	}
	offers, err := r.offers(specNames(open)...)
	if err != nil {
		return nil, err
	}
	for _, s := range open {
		operand, err := r.chooseOne(s, offers)
		if err != nil {
			return nil, err
		}
		if operand != "" && !slices.Contains(operands, operand) {
			operands = append(operands, operand)
		}
	}
	return operands, nil
}

func (r *aptRun) offers(names ...string) (map[string]*offer, error) {
	flags := tool.Flags{"apt-cache", literalNames}.Value("--target-release=", r.DefaultRelease)
	output, err := tool.Output(r.call, slices.Concat(flags, []string{"policy"}, names)...)
	return parsePolicy(output), err
}

// offerFor finds a name among the offers. As in apt, a bare name may stand for a package that is only foreign.
func (r *aptRun) offerFor(name string, offers map[string]*offer) (string, *offer) {
	if name = r.status.shorten(name); offers[name] != nil {
		return name, offers[name]
	}
	for _, other := range slices.Sorted(maps.Keys(offers)) {
		if strings.HasPrefix(other, name+":") {
			return other, offers[other]
		}
	}
	return name, nil
}

func (r *aptRun) chooseOne(s spec, offers map[string]*offer) (operand string, err error) {
	name, o := r.offerFor(s.name, offers)
	found := r.status.find(name)
	switch {
	case s.matched && (o == nil || len(o.versions) == 0 || name != r.status.shorten(s.name)):
		return "", nil // apt-cache lists the names of all architectures, and a pattern is for one.
	case o == nil:
		return "", module.Fail("No package matching '%s' is available", s.name)
	case o.candidate == "" && s.operator == "" && !found.unpacked():
		return r.chooseProvider(name)
	case r.OnlyUpgrade && !found.installed():
		return "", nil
	}
	best := s.best(o)
	if found.installed() && s.accepts(found.version) && (!r.seeksNewest(s) || best == "" || best == found.version ||
		s.operator == "=" && compareVersions(best, found.version) < 0) {
		return "", nil
	}
	if best == "" {
		return "", module.Fail("no available installation candidate for %s", s)
	}
	return name + "=" + best, nil
}

// chooseProvider serves a virtual package. Its only provider stands for it. Among several, apt-get picks or refuses.
func (r *aptRun) chooseProvider(name string) (operand string, err error) {
	output, err := tool.Output(r.call, "apt-cache", literalNames, "showpkg", name)
	if err != nil {
		return "", err
	}
	providers := parseProviders(output)
	if len(providers) == 0 {
		return "", module.Fail("No package matching '%s' is available", name)
	}
	known, err := readStatus(r.call, providers...)
	if err != nil {
		return "", err
	}
	maps.Copy(r.status.records, known.records)
	switch {
	case len(providers) == 1 && known.find(providers[0]).installed():
		operands, err := r.choose([]spec{{name: providers[0]}})
		return strings.Join(operands, ""), err
	case r.OnlyUpgrade:
		return "", nil
	}
	return name, nil
}

// markWanted keeps autoremove away from named packages that first came as dependencies. That counts as no change.
func (r *aptRun) markWanted(specs []spec) error {
	argv := []string{"apt-mark", "manual"}
	for _, s := range specs {
		name, arch, _ := strings.Cut(r.status.shorten(s.name), ":")
		entry := "\nPackage: " + name + "\nArchitecture: " + cmp.Or(arch, r.status.native) + "\nAuto-Installed: 1"
		if r.status.find(s.name).unpacked() && strings.Contains(r.marks, entry) {
			argv = append(argv, s.name)
		}
	}
	if len(argv) == 2 || r.call.Check {
		return nil
	}
	_, err := r.must("apt-mark failed", argv...)
	return err
}
