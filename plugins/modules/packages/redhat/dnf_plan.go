package redhat

import (
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/plugins/modules/packages/tool"
	"github.com/playwarden/playwarden/plugins/modules/shared/download"
)

// plan decides what one name needs. Left to itself, "dnf install" would upgrade and downgrade what is installed.
func (r *dnfRun) plan(spec string) error {
	switch {
	case strings.HasSuffix(spec, ".rpm") || tool.IsURL(spec):
		return r.planFile(spec)
	case strings.HasPrefix(spec, "@"):
		return r.planGroup(spec)
	case spec == "*" && r.State == latest:
		r.upgrade = append(r.upgrade, spec)
		return nil
	}
	have, err := r.providers(spec)
	switch {
	case err != nil:
		return err
	case r.State == absent:
		for _, b := range have {
			r.remove = append(r.remove, b.String())
		}
		return nil
	case len(have) > 0 && r.State == latest:
		r.upgrade = append(r.upgrade, spec)
	}
	if len(have) > 0 && !tool.IsPattern(spec) {
		return nil
	}
	return r.planInstall(spec, have)
}

func (r *dnfRun) planGroup(spec string) error {
	groups, err := r.groupIDs(spec)
	if r.State == absent {
		r.remove = append(r.remove, groups...)
		return err
	}
	if !r.UpdateOnly {
		r.install = append(r.install, groups...)
	}
	if r.State == latest {
		r.upgrade = append(r.upgrade, groups...)
	}
	return err
}

func (r *dnfRun) matching(spec string) []build {
	return slices.DeleteFunc(slices.Clone(r.installed), func(b build) bool { return b.arch == none || !b.is(spec) })
}

// providers returns the installed builds that a spec names, or else those that provide it as a capability or file.
func (r *dnfRun) providers(spec string) ([]build, error) {
	have := r.matching(spec)
	switch {
	case len(have) > 0 || tool.IsPattern(spec):
		return have, nil
	case strings.Contains(spec, " "): // rpm cannot compare a capability's version.
		return r.repoquery("--installed", "--whatprovides", spec)
	}
	exit, err := tool.Ask(r.call, query(r.Installroot, "--whatprovides", spec)...)
	if err != nil {
		return nil, err
	}
	return parseBuilds(string(exit.Stdout)), nil
}

// planInstall serves a spec that is not installed, or a pattern of which only the builds in have may be.
func (r *dnfRun) planInstall(spec string, have []build) error {
	versioned := slices.ContainsFunc(r.installed, func(b build) bool {
		rest, found := strings.CutPrefix(spec, b.name)
		return found && len(rest) > 1 && (rest[0] == ' ' || rest[0] == '-' && strings.ContainsAny(rest[1:2], tool.Digits))
	})
	if !versioned && len(have) == 0 {
		if !r.UpdateOnly {
			r.install = append(r.install, spec)
		}
		return nil
	}
	offered, err := r.repoquery(tool.Flags{}.If(strings.Contains(spec, " "), "--whatprovides").If(true, spec)...)
	if err != nil {
		return err
	}
	if len(offered) == 0 && len(have) == 0 && !r.UpdateOnly {
		r.install = append(r.install, spec) // dnf will say what is wrong with it.
	}
	for _, b := range offered {
		operand := spec
		if tool.Matches(spec, b.name) {
			operand = b.name
		}
		satisfied := slices.ContainsFunc(have, func(other build) bool { return other.name == b.name })
		if !satisfied && r.admits(b) && !slices.Contains(r.install, operand) {
			r.install = append(r.install, operand)
		}
	}
	return nil
}

// admits reports whether the task lets this build take the place of what is installed.
func (r *dnfRun) admits(b build) bool {
	others := slices.DeleteFunc(slices.Clone(r.installed), func(other build) bool { return other.name != b.name })
	if same := slices.DeleteFunc(slices.Clone(others), func(other build) bool { return !b.replaces(other) }); len(same) > 0 {
		others = same
	}
	if len(others) == 0 {
		return !r.UpdateOnly
	}
	return r.AllowDowngrade || !slices.ContainsFunc(others, func(other build) bool { return other.compare(b) > 0 })
}

func (r *dnfRun) planFile(source string) error {
	if r.State == absent {
		return fmt.Errorf("%s is a file, and a package is removed by its name", download.Public(source))
	}
	path, output, err := tool.Inspect(r.call, source, r.ValidateCerts, query("/", "--nomanifest", "-p")...)
	builds := parseBuilds(output)
	if len(builds) == 0 {
		r.changed = err == nil
		return err
	}
	b := builds[0]
	switch have := len(r.matching(b.String())) > 0; {
	case have || !r.admits(b):
	case path == "":
		r.results = append(r.results, "Installed: "+b.String())
	default:
		r.install = append(r.install, path)
	}
	return nil
}
