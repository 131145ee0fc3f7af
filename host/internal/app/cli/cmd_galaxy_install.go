package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/playwarden/playwarden/host/internal/app/engine"
	"github.com/playwarden/playwarden/host/internal/app/galaxy"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/layout"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/lock"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/requirements"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/format/config"
)

const defaultRequirements = "requirements.yml"

type installFlags struct {
	*galaxyFlags
	about   content
	request galaxy.Request
	file    string
	paths   []string
	// unsigned is --disable-gpg-verify.
	unsigned bool
}

var signatureFlags = []string{"keyring", "signature", "required-valid-signature-count", "ignore-signature-status-code", "ignore-signature-status-codes"}

func galaxyInstallCommand(a *app, shared *galaxyFlags, about content) *cobra.Command {
	f := &installFlags{galaxyFlags: shared, about: about}
	command := &cobra.Command{
		Use: "install [flags] [NAME...]",
		Short: [...]string{
			anyContent:        "Install the roles and collections of a requirements file, or the roles that are named",
			roleContent:       "Install roles, each as SOURCE[,VERSION[,NAME]]",
			collectionContent: "Install collections, each as NAME[:RANGE], git+URL[,REVISION], a URL or a path",
		}[about],
		RunE: func(command *cobra.Command, names []string) error { return f.install(command, a, names) },
	}
	flags, r := command.Flags(), &f.request
	f.add(flags)
	flags.BoolVarP(&r.Upgrade, "upgrade", "U", false, "move on to the newest versions that are allowed")
	flags.BoolVar(&r.Locked, "locked", false, "fail if the lock file would have to change")
	command.MarkFlagsMutuallyExclusive("upgrade", "locked")
	command.MarkFlagsMutuallyExclusive("no-deps", "force-with-deps")
	return command
}

func galaxyUpdateCommand(a *app, shared *galaxyFlags) *cobra.Command {
	f := &installFlags{galaxyFlags: shared}
	command := &cobra.Command{
		Use:   "update [flags] [NAME...]",
		Short: "Move the lock file on to the newest versions that are allowed, of all or those named, and install them",
		RunE: func(command *cobra.Command, names []string) error {
			f.request.Upgrade, f.request.Only = true, names
			return f.install(command, a, nil)
		},
	}
	f.add(command.Flags())
	return command
}

func galaxyDownloadCommand(a *app, shared *galaxyFlags) *cobra.Command {
	f := &installFlags{galaxyFlags: shared, about: collectionContent}
	var dir string
	command := &cobra.Command{
		Use:   "download [flags] [NAME...]",
		Short: "Download collections and their dependencies, to be installed without a network",
		RunE: func(command *cobra.Command, names []string) error {
			if err := cmp.Or(f.prepare(a, names), f.refuseSignatures(a.config)); err != nil {
				return err
			}
			return interruptibly(command, func(ctx context.Context) error { return galaxy.Download(ctx, f.request, a.config.Path(dir)) })
		},
	}
	f.addChoice(command.Flags())
	command.Flags().StringVarP(&dir, "download-path", "p", "collections", "the `folder` for the archives")
	return command
}

// addChoice adds the flags that say which versions are needed.
func (f *installFlags) addChoice(flags *pflag.FlagSet) {
	r := &f.request
	flags.StringVarP(&f.file, "requirements-file", "r", "", "the requirements `file` (default requirements.yml, if nothing is named)")
	flags.BoolVarP(&r.NoDeps, "no-deps", "n", false, "leave out dependencies")
	if f.about != roleContent {
		flags.BoolVar(&r.Prereleases, "pre", false, "allow pre-releases of collections")
		flags.Bool("no-cache", false, "has no effect: servers' answers are never cached")
		flags.Bool("clear-response-cache", false, "has no effect: servers' answers are never cached")
	}
}

func (f *installFlags) add(flags *pflag.FlagSet) {
	r := &f.request
	f.addChoice(flags)
	addPathFlag(flags, f.about, &f.paths)
	flags.BoolVarP(&r.Force, "force", "f", false, "install again what is asked for or locked, even over edits")
	flags.BoolVar(&r.ForceWithDeps, "force-with-deps", false, "the same, and all dependencies too")
	flags.BoolVarP(&r.IgnoreErrors, "ignore-errors", "i", false, "install the rest if something cannot be fetched")
	if f.about != collectionContent {
		flags.BoolVarP(&r.KeepRepository, "keep-scm-meta", "g", false, "keep the .git folder of a role from a repository")
	}
	if f.about != roleContent {
		flags.BoolVar(&r.Offline, "offline", false, "ask no Galaxy server for collections")
		flags.BoolVar(&f.unsigned, "disable-gpg-verify", false, "install collections although the settings or the requirements ask for signatures")
		for _, name := range signatureFlags {
			flags.String(name, "", "")
			_ = flags.MarkHidden(name) // It exists.
		}
	}
}

// prepare fills in what is asked for, and from which servers.
func (f *installFlags) prepare(a *app, names []string) (err error) {
	r := &f.request
	r.Say, r.Warn = a.sayer(), a.warn
	if r.Servers, err = f.servers(a, r.Say); err != nil {
		return &exit{exitOptions, err}
	}
	r.Insecure = config.GalaxyIgnoreCerts.Get(a.config)
	switch {
	case len(names) > 0 && (f.file != "" || r.Locked):
		return &exit{exitOptions, errors.New("either name what to install, or use a requirements file and its lock file")}
	case len(names) > 0:
		return f.parseNames(names)
	case f.file == "" && !layout.Exists(defaultRequirements):
		return &exit{exitOptions, diag.Errorf(diag.Pos{}, "there is no %s here", defaultRequirements).WithHint("name what to install, or a file with -r")}
	}
	file := a.config.ExpandUser(cmp.Or(f.file, defaultRequirements))
	// A pipe, such as /dev/stdin, has no place for a lock file.
	if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && !strings.HasPrefix(file, "/dev/") && lock.PathFor(file) != file {
		r.LockPath = lock.PathFor(file)
	}
	r.Set, err = requirements.Load(file, a.warn)
	if err == nil && r.IsList && len(r.Roles) > 0 && f.about == collectionContent {
		return diag.Errorf(diag.In(file), "a plain list is one of roles").WithHint("put collections under the key collections")
	}
	return err
}

func (f *installFlags) parseNames(names []string) error {
	r := &f.request
	var problems diag.List
	for _, name := range names {
		if f.about == collectionContent {
			c, err := requirements.ParseCollection(name)
			r.Collections = append(r.Collections, c)
			problems.Add(err)
		} else {
			role, err := requirements.ParseRole(name, diag.Pos{})
			r.Roles = append(r.Roles, role)
			problems.Add(err)
		}
	}
	return problems.Err()
}

func (f *installFlags) install(command *cobra.Command, a *app, names []string) error {
	if err := refuseFlags(command.Flags(), "signatures are not checked; the lock file pins checksums", signatureFlags...); err != nil {
		return err
	}
	if err := f.prepare(a, names); err != nil {
		return err
	}
	r, c := &f.request, a.config
	if f.about != collectionContent {
		r.RolesDir = searchPath(c, f.paths, config.RolesPath.Get(c))[0]
	} else if len(r.Roles) > 0 {
		r.Say(`The file's roles are left out; "galaxy install" installs both kinds.`)
	}
	switch {
	case f.about == collectionContent:
		r.CollectionsDir = collectionRoots(c, f.paths)[0]
	case f.about == anyContent && f.paths == nil:
		r.CollectionsDir = collectionRoots(c, nil)[0]
	case len(r.Collections) > 0 && f.about == anyContent:
		a.warn.At(diag.Pos{}, `the file's collections are left out, because -p is for roles; "galaxy collection install" installs them`)
	case len(r.Collections) > 0:
		r.Say(`The file's collections are left out; "galaxy install" installs both kinds.`)
	}
	if r.Elsewhere = collectionRoots(c, nil); r.CollectionsDir != "" && len(r.Collections) > 0 {
		if err := f.refuseSignatures(c); err != nil {
			return err
		}
		if !slices.Contains(r.Elsewhere, r.CollectionsDir) && config.GalaxyPathWarning.Get(c) {
			a.warn.At(diag.Pos{}, "%s is not in collections_path, so only playbooks beside a folder named collections will find what is there", r.CollectionsDir)
		}
	}
	return interruptibly(command, func(ctx context.Context) error { return galaxy.Install(ctx, *r) })
}

// refuseSignatures keeps a user who relies on signatures from installing what nobody has checked.
func (f *installFlags) refuseSignatures(c *config.Config) error {
	const hint = "install with ansible-galaxy, or pass --disable-gpg-verify and rely on the lock file's checksums"
	if f.unsigned || config.GalaxyDisableGPGVerify.Get(c) {
		return nil
	}
	if config.GalaxyKeyring.Get(c) != "" || strings.HasPrefix(config.GalaxySignatureCount.Get(c), "+") {
		return diag.Errorf(diag.Pos{}, "the settings gpg_keyring and required_valid_signature_count are not supported").WithHint(hint)
	}
	for _, wanted := range f.request.Collections {
		if wanted.Signed {
			return diag.Errorf(wanted.Pos, "the key signatures is not supported").WithHint(hint)
		}
	}
	return nil
}

// interruptibly lets run clear up after a signal.
func interruptibly(command *cobra.Command, run func(context.Context) error) error {
	ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	err := run(ctx)
	if err != nil && ctx.Err() != nil {
		return &exit{engine.ExitInterrupted, errors.New("interrupted")}
	}
	return err
}
