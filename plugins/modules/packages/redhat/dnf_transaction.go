package redhat

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/plugins/modules/packages/tool"
	"github.com/playwarden/playwarden/sdk/module"
)

// transact runs the commands that the plan needs.
func (r *dnfRun) transact() (err error) {
	if err := r.spareDependents(); err != nil {
		return err
	}
	var commands [][]string
	if len(r.remove) > 0 {
		commands = append(commands, append([]string{"remove"}, r.remove...))
	}
	if r.Autoremove {
		commands = append(commands, []string{"autoremove"})
	}
	if len(r.install) > 0 {
		// Only dnf5 also holds new packages to the kind of advisory, and passes over those that have none.
		advised := r.advisories().If(r.Security || r.Bugfix, "--skip-unavailable")
		commands = append(commands, slices.Concat(r.resolving("install").If(r.five, advised...), r.install))
	}
	if len(r.upgrade) > 0 {
		verb := "upgrade"
		if (r.Security || r.Bugfix) && !r.five {
			verb = "upgrade-minimal"
		}
		command := append(r.resolving(verb), r.advisories()...)
		commands = append(commands, command.If(!slices.Contains(r.upgrade, "*"), r.upgrade...))
	}
	for _, command := range commands {
		if err = r.perform(command); err != nil {
			break
		}
	}
	if len(commands) == 0 || r.call.Check || r.DownloadOnly {
		return err
	}
	after, readErr := installedBuilds(r.call, r.Installroot)
	if readErr == nil {
		r.results = slices.Concat(difference("Installed: ", after, r.installed), difference("Removed: ", r.installed, after))
	}
	return errors.Join(err, readErr)
}

// spareDependents fails if a removal would take other packages with it, unless allowerasing says that it may. The
// command line of dnf5 would not ask. With dnf 4, Ansible removes them too.
func (r *dnfRun) spareDependents() error {
	if !r.five || r.AllowErasing || len(r.remove) == 0 {
		return nil
	}
	exit, err := r.run(slices.Concat(r.settings(), []string{"--assumeno", "remove"}, r.remove)...)
	if err != nil {
		return err
	}
	_, table, found := strings.Cut(string(exit.Stdout)+string(exit.Stderr), "\nRemoving dependent packages:\n")
	if !found {
		return nil
	}
	table, _, _ = strings.Cut(table, "\nRemoving ")
	_, dependents := parseTransaction("Removing:\n"+table, nil)
	needs := difference("It is needed by ", dependents, nil)
	return module.Fail("Depsolve Error occurred: other packages need what is to be removed. Set allowerasing to remove them too").
		With("failures", needs).With("rc", 1)
}

func (r *dnfRun) advisories() tool.Flags {
	return tool.Flags{}.If(r.Security, "--security").If(r.Bugfix, "--bugfix")
}

// resolving starts a command that brings packages in.
func (r *dnfRun) resolving(verb string) tool.Flags {
	flags := tool.Flags{verb}.If(r.AllowErasing, "--allowerasing").If(r.DownloadOnly, "--downloadonly").
		If(r.SkipBroken && r.five, "--setopt=skip_broken=True").If(r.SkipBroken && !r.five, "--skip-broken")
	if r.DownloadOnly {
		flags = flags.Value("--setopt=destdir=", r.DownloadDir)
	}
	return flags
}

// settings are the options that shape a transaction.
func (r *dnfRun) settings() tool.Flags {
	set := func(name string, on bool) string { return fmt.Sprintf("--setopt=%s=%t", name, on) }
	flags := tool.Flags{
		set("install_weak_deps", r.WeakDeps), set("clean_requirements_on_remove", r.Autoremove), set("localpkg_gpgcheck", !r.DisableGPGCheck),
	}
	if r.NoBest != nil {
		flags = append(flags, set("best", !*r.NoBest))
	} else if r.Best != nil {
		flags = append(flags, set("best", *r.Best))
	}
	return flags.If(r.DisableGPGCheck, "--nogpgcheck")
}

// perform runs one command, or in check mode has dnf plan it, and notes the packages in its table.
func (r *dnfRun) perform(command []string) error {
	onlyPlan := r.call.Check || r.DownloadOnly && r.State == absent
	exit, err := r.run(slices.Concat(r.settings().If(onlyPlan, "--assumeno").If(!onlyPlan, "--assumeyes"), command)...)
	if err != nil {
		return err
	}
	output := string(exit.Stdout) + string(exit.Stderr)
	declined := onlyPlan && strings.Contains(output, "Operation aborted")
	allCurrent := strings.Contains(output, "Error: No packages marked for upgrade")
	if exit.Code != 0 && !declined && !allCurrent {
		return failure(exit)
	}
	r.changed = r.changed || strings.Contains(output, " module streams:\n")
	verb := "Installed: "
	if r.DownloadOnly {
		verb = "Downloaded: "
	}
	coming, going := parseTransaction(output, r.installed)
	lines := difference(verb, coming, nil)
	if !r.DownloadOnly || r.State == absent {
		lines = append(lines, difference("Removed: ", going, nil)...)
	}
	for _, line := range lines {
		if !slices.Contains(r.results, line) {
			r.results = append(r.results, line)
		}
	}
	return nil
}

// difference describes the builds that others lacks. It leaves out keys, which rpm lists as packages.
func difference(prefix string, builds, others []build) (lines []string) {
	known := map[build]bool{}
	for _, b := range others {
		known[b] = true
	}
	for _, b := range builds {
		if !known[b] && b.arch != none {
			lines = append(lines, prefix+b.String())
		}
	}
	return lines
}

// parseTransaction reads the table that dnf shows before it asks to go on. A row may wrap after its first column.
func parseTransaction(output string, installed []build) (coming, going []build) {
	var heading string
	var row []string
	for line := range strings.Lines(output) {
		if line[0] != ' ' {
			heading, row = strings.TrimSpace(line), nil
			continue
		}
		if len(row) != 1 {
			row = nil
		}
		row = append(row, strings.Fields(line)...)
		if len(row) < 4 || row[0] == "replacing" || !strings.HasSuffix(heading, ":") || !strings.Contains(row[2], "-") {
			continue
		}
		b := build{name: row[0], arch: row[1]}
		b.epoch, b.version, b.release = tool.SplitVersion(row[2])
		switch verb, _, _ := strings.Cut(strings.TrimSuffix(heading, ":"), " "); verb {
		case "Upgrading", "Downgrading":
			going = append(going, slices.DeleteFunc(slices.Clone(installed), func(old build) bool { return !b.replaces(old) })...)
			coming = append(coming, b)
		case "Installing":
			coming = append(coming, b)
		case "Removing":
			going = append(going, b)
		}
	}
	return coming, going
}
