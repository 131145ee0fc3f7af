package redhat

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/packages/tool"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() {
	module.Register(builtin+"dnf", dnf)
	module.Register(builtin+"dnf5", func(c *module.Call, a dnfArgs) (*module.Result, error) {
		a.Backend = "dnf5"
		return dnf(c, a)
	})
}

type dnfArgs struct {
	Name            []string `json:"name"`
	State           string   `json:"state"`
	List            string   `json:"list"`
	Backend         string   `json:"use_backend"`
	ConfFile        string   `json:"conf_file"`
	Installroot     string   `json:"installroot"`
	Releasever      string   `json:"releasever"`
	DisableExcludes string   `json:"disable_excludes"`
	DownloadDir     string   `json:"download_dir"`
	Exclude         []string `json:"exclude"`
	EnableRepo      []string `json:"enablerepo"`
	DisableRepo     []string `json:"disablerepo"`
	EnablePlugin    []string `json:"enable_plugin"`
	DisablePlugin   []string `json:"disable_plugin"`
	Best            *bool    `json:"best"`
	NoBest          *bool    `json:"nobest"`
	LockTimeout     int      `json:"lock_timeout"`
	AllowDowngrade  bool     `json:"allow_downgrade"`
	AllowErasing    bool     `json:"allowerasing"`
	Autoremove      bool     `json:"autoremove"`
	Bugfix          bool     `json:"bugfix"`
	Security        bool     `json:"security"`
	CacheOnly       bool     `json:"cacheonly"`
	DisableGPGCheck bool     `json:"disable_gpg_check"`
	DownloadOnly    bool     `json:"download_only"`
	WeakDeps        bool     `json:"install_weak_deps"`
	SkipBroken      bool     `json:"skip_broken"`
	SSLVerify       bool     `json:"sslverify"`
	UpdateCache     bool     `json:"update_cache"`
	UpdateOnly      bool     `json:"update_only"`
	ValidateCerts   bool     `json:"validate_certs"`
}

// A dnfRun is one call of dnf.
type dnfRun struct {
	dnfArgs
	call *module.Call
	// program is dnf's path, and five says that it is dnf5, whose options differ.
	program   string
	five      bool
	installed []build
	// reposKnown says that EnableRepo and DisableRepo hold only the ids of repositories that the target has.
	reposKnown bool

	// install, upgrade and remove hold the operands of the commands with those names.
	install, upgrade, remove []string
	// results has a line for each package that comes or goes.
	results []string
	changed bool
}

func dnf(c *module.Call, a dnfArgs) (*module.Result, error) {
	r := &dnfRun{dnfArgs: a, call: c}
	specs, err := r.validate()
	if err == nil {
		err = r.look()
	}
	if err == nil && r.UpdateCache {
		_, err = r.ask("--refresh", "makecache")
	}
	if err != nil {
		return nil, err
	}
	if r.List != "" {
		return r.list()
	}
	for _, spec := range specs {
		if err := r.plan(spec); err != nil {
			return nil, err
		}
	}
	if len(specs) > 0 || !r.UpdateCache { // As in Ansible, update_cache without names leaves autoremove undone.
		err = r.transact()
	}
	result := &module.Result{Changed: r.changed || len(r.results) > 0}
	switch result.Msg(""); {
	case result.Changed && c.Check:
		result.Msg("Check mode: No changes made, but would have if not in check mode")
	case result.Changed:
	case r.UpdateCache && len(specs) == 0:
		result.Msg("Cache updated")
	default:
		result.Msg("Nothing to do")
	}
	return result.Set("rc", 0).Set("results", r.results), err
}

func (r *dnfRun) validate() (specs []string, err error) {
	r.State = cmp.Or(map[string]string{"installed": present, "removed": absent}[r.State], r.State)
	if r.State == "" && r.Autoremove {
		r.State = absent
	}
	if r.Autoremove && r.State != absent {
		return nil, errors.New("autoremove works only alone, or with state absent")
	}
	if specs, err = tool.Operands("name", tool.Items(r.Name)...); err != nil {
		return nil, err
	}
	for _, spec := range specs {
		if strings.Contains(spec, " ") && !strings.ContainsAny(spec, "@<=>/(") {
			return nil, fmt.Errorf("%q is not one package: give name a list, or put commas between the names", spec)
		}
	}
	_, err = tool.Operands("list", r.List)
	return specs, err
}

// look finds dnf and the installed packages in one round trip.
func (r *dnfRun) look() error {
	b := r.call.Batch()
	which := program.Find(b, "dnf", "dnf5", "dnf-3")
	usual := b.Add(abi.Op{Stat: &abi.Stat{Path: "/usr/bin/dnf", Follow: true}})
	all := b.Try(tool.Op(query(r.Installroot, "-a")...))
	if err := b.Send(); err != nil {
		return err
	}
	switch r.program = cmp.Or(which("dnf"), which("dnf5")); r.Backend {
	case "dnf5":
		r.program = which("dnf5")
	case "dnf", "dnf4", "yum4":
		r.program = cmp.Or(which("dnf-3"), r.program)
	}
	r.five = strings.HasSuffix(r.program, "/dnf5") || r.program == which("dnf") && strings.HasSuffix(usual.File.Real, "/dnf5")
	switch {
	case r.program == "":
		return errors.New("the target does not have that dnf; yum before version 4 and microdnf are not supported")
	case all.Error != nil:
		return all.Error
	case all.Exit.Code != 0 && r.Installroot == "/": // A new root has no database yet.
		return program.Failure("rpm's database cannot be read", all.Exit)
	}
	r.installed = parseBuilds(string(all.Exit.Stdout))
	return nil
}

// flags are those that every run of dnf gets. Repositories are disabled first, so that enablerepo wins.
func (r *dnfRun) flags() tool.Flags {
	flags := tool.Flags{r.program}.Value("--config=", r.ConfFile).Value("--releasever=", r.Releasever).
		If(r.Installroot != "/", "--installroot="+r.Installroot).If(r.CacheOnly, "--cacheonly").
		If(!r.SSLVerify, "--setopt=sslverify=False").If(!r.five, "--setopt=exit_on_lock=True").
		If(r.five && r.Installroot != "/", "--use-host-config")
	unexcluded := r.DisableExcludes
	if r.five && unexcluded == "all" {
		unexcluded = "*"
	}
	for _, list := range []struct {
		four, five string
		values     []string
	}{
		{"--disablerepo=", "--disable-repo=", r.DisableRepo}, {"--enablerepo=", "--enable-repo=", r.EnableRepo},
		{"--disableplugin=", "--disable-plugin=", r.DisablePlugin}, {"--enableplugin=", "--enable-plugin=", r.EnablePlugin},
		{"--exclude=", "--exclude=", r.Exclude}, {"--disableexcludes=", "--setopt=disable_excludes=", []string{unexcluded}},
	} {
		for _, value := range tool.Items(list.values) {
			flags = flags.If(r.five, list.five+value).If(!r.five, list.four+value)
		}
	}
	return flags
}

func (r *dnfRun) run(words ...string) (*abi.Exit, error) {
	if err := r.findRepos(); err != nil {
		return nil, err
	}
	return tool.WhenUnlocked(r.call, tool.Exec(slices.Concat(r.flags(), words)...), r.LockTimeout, func(exit *abi.Exit) bool {
		const lockedCode = 200
		return exit.Code == lockedCode || exit.Code != 0 && bytes.Contains(exit.Stderr, []byte("Failed to obtain rpm transaction lock"))
	})
}

// ask runs a command that changes no package, and returns its output.
func (r *dnfRun) ask(words ...string) (string, error) {
	answer := "--assumeyes" // It may be asked to import a repository's key.
	if r.call.Check {
		answer = "--assumeno"
	}
	exit, err := r.run(append([]string{"-q", answer}, words...)...)
	if err != nil {
		return "", err
	}
	if exit.Code != 0 {
		return "", failure(exit)
	}
	return string(exit.Stdout), nil
}

// repoquery lists the builds in the repositories that its arguments select.
func (r *dnfRun) repoquery(words ...string) ([]build, error) {
	const format = "%{name}\t%{epoch}\t%{version}\t%{release}\t%{arch}\t%{repoid}\n"
	output, err := r.ask(append([]string{"repoquery", "--qf", format}, words...)...)
	return slices.DeleteFunc(parseBuilds(output), func(b build) bool { return b.arch == "src" }), err
}

// failure explains a run of dnf that failed.
func failure(exit *abi.Exit) error {
	var failures []string
	for line := range strings.Lines(string(exit.Stdout) + string(exit.Stderr)) {
		if spec, found := strings.CutPrefix(line, "No match for argument: "); found {
			failures = append(failures, "No package "+strings.TrimSpace(spec)+" available.")
		}
	}
	what := "dnf failed"
	if len(failures) > 0 {
		what = "Failed to install some of the specified packages"
	}
	return program.Failure(what, exit).With("failures", failures).With("results", []string{})
}

func (r *dnfRun) list() (*module.Result, error) {
	var results []*module.Object
	if r.List == "repos" || r.List == "repositories" {
		ids, err := r.repoIDs()
		for _, id := range ids {
			results = append(results, module.NewObject().Set("repoid", id).Set("state", "enabled"))
		}
		return module.NewResult().Msg("").Set("results", results), err
	}
	var builds []build
	var err error
	switch r.List {
	case "installed":
		builds = slices.DeleteFunc(r.installed, func(b build) bool { return b.arch == none })
	case "updates", "upgrades":
		builds, err = r.repoquery("--upgrades")
	case "available":
		builds, err = r.repoquery("--available")
	default:
		builds, err = r.repoquery(r.List)
		builds = append(r.matching(r.List), builds...)
	}
	for _, b := range builds {
		epoch, state := cmp.Or(b.epoch, "0"), "available"
		if b.repo == "@System" {
			state = "installed"
		}
		envra := fmt.Sprintf("%s:%s-%s-%s.%s", epoch, b.name, b.version, b.release, b.arch)
		results = append(results, module.NewObject().Set("name", b.name).Set("arch", b.arch).Set("epoch", epoch).Set("release", b.release).
			Set("version", b.version).Set("repo", b.repo).Set("envra", envra).Set("nevra", envra).Set("yumstate", state))
	}
	return module.NewResult().Msg("").Set("results", results), err
}
