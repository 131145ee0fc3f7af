package debian

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/packages/tool"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register(builtin+"apt", apt) }

const (
	latest   = "latest"
	buildDep = "build-dep"
	fixed    = "fixed"
)

type aptArgs struct {
	updateArgs
	Name              []string `json:"name"`
	Deb               string   `json:"deb"`
	State             string   `json:"state"`
	Upgrade           string   `json:"upgrade"`
	CacheValidTime    int      `json:"cache_valid_time"`
	DefaultRelease    string   `json:"default_release"`
	DpkgOptions       string   `json:"dpkg_options"`
	InstallRecommends *bool    `json:"install_recommends"`
	PolicyRCD         *int     `json:"policy_rc_d"`
	LockTimeout       int      `json:"lock_timeout"`
	Purge             bool     `json:"purge"`
	Force             bool     `json:"force"`
	Autoremove        bool     `json:"autoremove"`
	Autoclean         bool     `json:"autoclean"`
	Clean             bool     `json:"clean"`
	OnlyUpgrade       bool     `json:"only_upgrade"`
	FailOnAutoremove  bool     `json:"fail_on_autoremove"`
	Unauthenticated   bool     `json:"allow_unauthenticated"`
	Downgrade         bool     `json:"allow_downgrade"`
	ChangeHeld        bool     `json:"allow_change_held_packages"`
}

// An aptRun is one call of apt.
type aptRun struct {
	aptArgs
	call   *module.Call
	result *module.Result
	specs  []spec

	status status
	// marks is apt's file of the packages that were installed only as dependencies.
	marks string
	// updated is when the lists of packages were last fetched, and now is the target's clock.
	updated, now time.Time
	// refreshed says that this call fetched newer lists.
	refreshed bool
	// done ends a task without packages after its first chore. As in Ansible, the others are then left undone.
	done bool
}

func apt(c *module.Call, a aptArgs) (*module.Result, error) {
	r := &aptRun{aptArgs: a, call: c, result: module.NewResult()}
	for _, step := range []func() error{r.validate, r.look, r.clean, r.refresh, r.act} {
		if err := step(); err != nil || r.done {
			return r.result, err
		}
	}
	return r.result, nil
}

func (r *aptRun) validate() error {
	names, err := tool.Operands("name", r.Name...)
	if err != nil {
		return err
	}
	switch everything := slices.Contains(names, "*"); {
	case r.Deb != "" && r.State != present:
		return errors.New("deb works only with state present")
	case everything && r.State == latest && len(names) > 1:
		return errors.New("the name * upgrades every package, and cannot stand beside other names")
	case everything && r.State == latest:
		r.Upgrade, names = "safe", nil
	}
	for _, name := range names {
		if name == "*" { // It means something only with latest. As a pattern it would install or remove everything.
			continue
		}
		s, err := parseSpec(name)
		if err != nil {
			return err
		}
		r.specs = append(r.specs, s)
	}
	return nil
}

// look learns in one round trip all that a call needs if it has nothing to do.
func (r *aptRun) look() (err error) {
	b := r.call.Batch()
	query := b.Add(queryStatus(specNames(r.specs)...))
	updated := statLists(b)
	marks := new(abi.Reply)
	if len(r.specs) > 0 && r.State != absent {
		marks = b.Try(abi.Op{Read: &abi.Read{Path: "/var/lib/apt/extended_states"}})
	}
	if err := b.Send(); err != nil {
		return fmt.Errorf("apt needs a target with dpkg: %w", err)
	}
	r.marks, r.updated, r.now = "\n"+string(marks.Data), updated(), time.Unix(0, query.Exit.End)
	r.status, err = parseStatus(query.Exit)
	return err
}

// statLists asks when the lists of packages were last fetched. The function tells, once the batch is sent.
func statLists(b *module.Batch) func() time.Time {
	stamp := b.Add(abi.Op{Stat: &abi.Stat{Path: "/var/lib/apt/periodic/update-success-stamp", Follow: true}})
	lists := b.Add(abi.Op{Stat: &abi.Stat{Path: "/var/lib/apt/lists", Follow: true}})
	return func() time.Time {
		if stamp.File.Type != abi.Absent {
			return time.Unix(0, stamp.File.Mtime)
		}
		return time.Unix(0, lists.File.Mtime)
	}
}

func (r *aptRun) upgrades() bool { return r.Upgrade != "" && r.Upgrade != "no" }

// hasPackages reports whether the task is about packages, rather than only about apt's caches and leftovers.
func (r *aptRun) hasPackages() bool { return len(r.Name) > 0 || r.Deb != "" || r.upgrades() }

func (r *aptRun) clean() (err error) {
	if !r.Clean {
		return nil
	}
	exit := new(abi.Exit)
	if !r.call.Check {
		if exit, err = r.must("apt-get clean failed", "apt-get", "clean"); err != nil {
			return err
		}
	}
	if !r.hasPackages() {
		r.result.Changed, r.done = true, true
		tool.Report(r.result, exit).Msg(string(exit.Stdout))
	}
	return nil
}

func (r *aptRun) refresh() error {
	if !r.UpdateCache && r.CacheValidTime == 0 {
		return nil
	}
	stale := r.CacheValidTime == 0 || r.updated.Add(time.Duration(r.CacheValidTime)*time.Second).Before(r.now)
	r.refreshed = stale
	if stale && !r.call.Check {
		if err := r.update(r.call, r.LockTimeout); err != nil {
			return err
		}
		b := r.call.Batch()
		updated := statLists(b)
		if err := b.Send(); err != nil {
			return err
		}
		r.refreshed, r.updated = !updated().Equal(r.updated), updated()
	}
	if !r.hasPackages() {
		r.result.Changed, r.done = r.refreshed, true
		r.reportCache()
	}
	return nil
}

func (r *aptRun) reportCache() {
	r.result.Set("cache_updated", r.refreshed).Set("cache_update_time", r.updated.Unix())
}

func (r *aptRun) act() error {
	switch {
	case r.upgrades():
		return r.upgrade()
	case r.Deb != "":
		return r.installDeb()
	case len(r.specs) == 0 && r.Autoclean:
		return r.autoclean()
	case len(r.specs) == 0 && r.Autoremove:
		_, err := r.get(r.flags().If(r.Purge, "--purge"), "autoremove")
		return err
	case r.State == absent:
		return r.remove()
	}
	r.reportCache()
	return r.install()
}

func (r *aptRun) upgrade() error {
	words := []string{"upgrade", "--with-new-pkgs"}
	if r.Upgrade == "dist" || r.Upgrade == "full" {
		words = []string{"dist-upgrade"}
	}
	output, err := r.get(r.installFlags(), words...)
	r.result.Msg(output)
	return err
}

func (r *aptRun) autoclean() error {
	exit, err := r.must("apt-get autoclean failed", slices.Concat([]string{"apt-get"}, r.flags(), []string{"autoclean"})...)
	if err != nil {
		return err
	}
	r.result.Changed = strings.Contains("\n"+string(exit.Stdout), "\nDel ")
	r.report(exit)
	return nil
}

// flags are those that every run of apt-get gets.
func (r *aptRun) flags() tool.Flags {
	flags := tool.Flags{"-y", literalNames}
	for _, option := range r.dpkgFlags() {
		flags = append(flags, "-oDpkg::Options::="+option)
	}
	return flags.If(r.Force, "--force-yes").If(r.ChangeHeld, "--allow-change-held-packages").If(r.call.Check, "--simulate")
}

func (r *aptRun) dpkgFlags() (flags tool.Flags) {
	for _, option := range tool.Items([]string{r.DpkgOptions}) {
		flags = append(flags, "--"+option)
	}
	return flags
}

// installFlags are those of a run that installs or upgrades.
func (r *aptRun) installFlags() tool.Flags {
	flags := r.flags().If(r.Autoremove && r.State != buildDep && r.Deb == "", "--auto-remove").
		If(r.FailOnAutoremove, "--no-remove").If(r.Unauthenticated, "--allow-unauthenticated").
		If(r.Downgrade, "--allow-downgrades").Value("--target-release=", r.DefaultRelease)
	if r.InstallRecommends != nil {
		flags = append(flags, fmt.Sprint("-oAPT::Install-Recommends=", *r.InstallRecommends))
	}
	return flags
}

// get has apt-get change packages, and reports that. It returns the output.
func (r *aptRun) get(flags tool.Flags, words ...string) (string, error) {
	exit, err := r.change("apt-get "+strings.Join(words, " ")+" failed", slices.Concat([]string{"apt-get"}, flags, words)...)
	if err != nil {
		return "", err
	}
	r.result.Changed = r.result.Changed || !didNothing(string(exit.Stdout))
	r.report(exit)
	return string(exit.Stdout), nil
}

func (r *aptRun) report(exit *abi.Exit) {
	tool.Report(r.result, exit)
	switch {
	case r.upgrades() && !r.result.Changed:
	case r.call.Diff:
		r.result.Set("diff", module.Diff{Prepared: summary(string(exit.Stdout))})
	default:
		r.result.Set("diff", module.Diff{})
	}
}

// change is must for a program that may run packages' scripts, which policy_rc_d is for.
func (r *aptRun) change(failure string, argv ...string) (exit *abi.Exit, err error) {
	if r.PolicyRCD == nil || r.call.Check {
		return r.must(failure, argv...)
	}
	err = withPolicy(r.call, *r.PolicyRCD, func() (err error) {
		exit, err = r.must(failure, argv...)
		return err
	})
	return exit, err
}

// must runs a program that takes apt's locks, and has to succeed.
func (r *aptRun) must(failure string, argv ...string) (*abi.Exit, error) {
	exit, err := whenUnlocked(r.call, r.LockTimeout, argv...)
	if err == nil && exit.Code != 0 {
		err = program.Failure(failure, exit)
	}
	return exit, err
}
