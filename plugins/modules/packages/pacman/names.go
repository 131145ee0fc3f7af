package pacman

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/plugins/modules/packages/tool"
)

func isFile(name string) bool { return tool.IsURL(name) || strings.Contains(name, ".pkg.tar") }

// packageName returns the package that a name, a REPOSITORY/NAME or a file's NAME-VERSION-RELEASE-ARCH stands for.
func packageName(name string) (pkg, version string) {
	parts := strings.Split(path.Base(name), "-")
	if last := len(parts) - 1; isFile(name) && last >= 3 {
		return strings.Join(parts[:last-2], "-"), parts[last-2] + "-" + parts[last-1]
	}
	return path.Base(name), ""
}

// members replaces each group among the names by its packages, as this query lists them.
func (r *run) members(names []string, query ...string) (packages []string, err error) {
	if !slices.ContainsFunc(names, func(name string) bool { return r.installed[name] == "" }) {
		return names, nil
	}
	rows, err := r.rows(query...)
	for _, name := range names {
		before := len(packages)
		for _, row := range rows {
			if row[0] == name && r.installed[name] == "" {
				packages = append(packages, row[1])
			}
		}
		if len(packages) == before {
			packages = append(packages, name)
		}
	}
	return packages, err
}

func (r *run) remove(names []string) error {
	names, err := r.members(names, "--query", "--groups")
	if err != nil {
		return err
	}
	var operands []string
	for _, name := range names {
		if name, _ = packageName(name); r.installed[name] != "" {
			operands = append(operands, name)
		}
	}
	if len(operands) > 0 {
		words := tool.Flags{"--remove"}.If(r.Force, "--nodeps", "--nodeps").If(r.NoSave, "--nosave")
		err = r.transact(append(words, r.extra[r.ExtraArgs]...), operands)
	}
	r.say("package(s) already absent", "Would have removed %d packages", "Removed %d package(s)")
	return err
}

func (r *run) install(names []string) error {
	names, err := r.members(names, "--sync", "--groups", "--groups")
	if err != nil {
		return err
	}
	var synced, files, packages []string
	for _, name := range names {
		pkg, version := packageName(name)
		packages = append(packages, pkg)
		switch have := r.installed[pkg]; {
		case have != "" && (r.State != "latest" || have == version):
		case isFile(name) && r.call.Check: // To plan a URL, pacman would download it.
			r.changes[pkg] = version
		case isFile(name):
			files = append(files, name)
		default:
			synced = append(synced, name)
		}
	}
	for i, operands := range [][]string{synced, files} {
		if len(operands) > 0 && err == nil {
			err = r.transact(append([]string{[]string{"--sync", "--upgrade"}[i], "--needed"}, r.extra[r.ExtraArgs]...), operands)
		}
	}
	if err == nil && r.Reason != "" {
		err = r.setReason(packages)
	}
	r.say("package(s) already installed", "Would have installed %d packages", "Installed %d package(s)")
	return err
}

func (r *run) setReason(packages []string) error {
	other, flag := "--explicit", "--asdeps"
	if r.Reason == "explicit" {
		other, flag = "--deps", "--asexplicit"
	}
	wrong, err := r.pairs("--query", other)
	maps.DeleteFunc(wrong, func(name, _ string) bool {
		return !slices.Contains(packages, name) || r.ReasonFor == "new" && r.installed[name] != ""
	})
	if err != nil || len(wrong) == 0 {
		return err
	}
	maps.Copy(r.changes, wrong)
	return r.do(append([]string{"--database", flag}, slices.Sorted(maps.Keys(wrong))...)...)
}
