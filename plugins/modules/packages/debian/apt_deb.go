package debian

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/packages/tool"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/sdk/module"
)

// A debFile is a package's file on the target, with fields of its control file. In check mode a URL has no path.
type debFile struct {
	path, name, version string
	replaces            []string
}

// installDeb has apt-get install what the files depend on, and dpkg install the files.
func (r *aptRun) installDeb() error {
	r.result.Set("stdout", "").Set("stderr", "").Set("diff", "")
	sources := []string{r.Deb}
	if !tool.IsURL(r.Deb) {
		sources = tool.Items(sources)
	}
	var debs []debFile
	for _, source := range sources {
		deb, err := r.openDeb(source)
		if err != nil {
			return err
		}
		if wanted, err := r.wants(deb); err != nil {
			return err
		} else if wanted {
			debs = append(debs, deb)
		}
	}
	if len(debs) == 0 || debs[0].path == "" {
		r.result.Changed = len(debs) > 0
		return nil
	}
	output, err := r.installNeeds(debs)
	if err != nil {
		return err
	}
	return r.unpack(debs, output)
}

func (r *aptRun) unpack(debs []debFile, earlier string) error {
	argv := append(tool.Flags{"dpkg"}, r.dpkgFlags()...).If(r.Force, "--force-all").If(r.call.Check, "--simulate").If(true, "-i")
	for _, deb := range debs {
		argv = append(argv, deb.path)
	}
	exit, err := r.change("dpkg could not install "+r.Deb, argv...)
	if err != nil {
		return err
	}
	diff := string(exit.Stdout)
	if earlier != "" && r.call.Diff {
		diff = summary(earlier) + "\n\n" + diff
	}
	r.result.Changed = true
	tool.Report(r.result, exit).Set("stdout", earlier+string(exit.Stdout)).Set("diff", module.Diff{Prepared: strings.TrimSuffix(diff, "\n")})
	return nil
}

func (r *aptRun) openDeb(source string) (deb debFile, err error) {
	const format = `${Package}:${Architecture}\t${Version}\t${Replaces}`
	path, output, err := tool.Inspect(r.call, source, true, "dpkg-deb", "-W", "--showformat", format)
	rows := tool.Rows(strings.ReplaceAll(output, "\n", " "), 3)
	if len(rows) == 0 {
		return deb, err
	}
	row := rows[0]
	return debFile{path, r.status.shorten(row[0]), row[1], relationNames(row[2])}, nil
}

// relationNames lists the packages in a field such as Replaces.
func relationNames(field string) (names []string) {
	for _, item := range tool.Items([]string{strings.ReplaceAll(field, "|", ",")}) {
		names = append(names, item[:strings.IndexAny(item+" ", " (:")])
	}
	return names
}

func (r *aptRun) wants(deb debFile) (bool, error) {
	known, err := readStatus(r.call, deb.name)
	if err != nil {
		return false, err
	}
	found := known.find(deb.name)
	if !found.installed() {
		return !r.OnlyUpgrade, nil
	}
	order := compareVersions(deb.version, found.version)
	if order < 0 && !r.Downgrade && !r.Force {
		return false, module.Fail("A later version is already installed: %s %s. Set allow_downgrade to replace it", deb.name, found.version)
	}
	return order != 0, nil
}

// installNeeds installs what the files depend on, marked as dependencies, and returns apt-get's output.
func (r *aptRun) installNeeds(debs []debFile) (output string, err error) {
	missing, err := r.missingNeeds(debs)
	if err != nil || len(missing) == 0 {
		return "", err
	}
	return r.get(append(r.installFlags(), "-oAPT::Get::Mark-Auto=true"), append([]string{"install"}, missing...)...)
}

// missingNeeds has apt-get plan the files' installation, and returns the other packages in that plan.
func (r *aptRun) missingNeeds(debs []debFile) (names []string, err error) {
	exit, err := r.planDebs(debs)
	if err != nil {
		return nil, err
	}
	if exit.Code != 0 && !r.Force {
		return nil, program.Failure(r.Deb+" cannot be installed: "+summary(string(exit.Stdout)), exit)
	}
	for line := range strings.Lines(string(exit.Stdout)) {
		verb, rest, _ := strings.Cut(line, " ")
		name, _, _ := strings.Cut(rest, " ")
		replaced := slices.ContainsFunc(debs, func(deb debFile) bool { return slices.Contains(deb.replaces, name) })
		switch {
		case verb == "Inst" && !slices.ContainsFunc(debs, func(deb debFile) bool { return deb.name == name }):
			names = append(names, name)
		case verb == "Remv" && !r.Force && (!replaced || r.FailOnAutoremove):
			return nil, fmt.Errorf("%s cannot be installed unless %s is removed", r.Deb, name)
		}
	}
	return names, nil
}

func (r *aptRun) planDebs(debs []debFile) (*abi.Exit, error) {
	recommends := r.InstallRecommends != nil && *r.InstallRecommends
	argv := tool.Flags{"apt-get", "--simulate", "-oAPT::Install-Recommends=" + strconv.FormatBool(recommends)}.
		Value("--target-release=", r.DefaultRelease).If(true, "install")
	for _, deb := range debs {
		if strings.HasSuffix(deb.path, ".deb") {
			argv = append(argv, deb.path)
			continue
		}
		if r.call.Check {
			return new(abi.Exit), nil
		}
		// apt-get knows a file only by its suffix.
		temp, err := r.call.Do(abi.Op{Temp: &abi.Temp{Suffix: ".deb"}})
		if err != nil {
			return nil, err
		}
		defer func() { _ = r.call.Remove(temp.Path) }() // One that is left is harmless.
		if _, err := r.call.Do(abi.Op{Write: &abi.Write{Path: temp.Path, From: deb.path}}); err != nil {
			return nil, err
		}
		argv = append(argv, temp.Path)
	}
	return tool.Ask(r.call, argv...)
}
