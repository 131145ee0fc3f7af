package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/download"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/grant"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/lockfile"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/manifest"
	"github.com/playwarden/playwarden/internal/printable"
	"github.com/playwarden/playwarden/internal/python/shellwords"
)

// update is one run of `plugin update`.
type update struct {
	*app
	to     string
	grants []string
}

func pluginUpdateCommand(a *app) *cobra.Command {
	u := &update{app: a}
	command := &cobra.Command{
		Use:   "update [NAME...]",
		Short: "Take newer versions of the downloaded plugins in playwarden.lock",
		Long: "Fetch each plugin's source again, or with --to another tag or URL. A version that asks for nothing new keeps its\n" +
			"grants. Otherwise you are shown what is new, and nothing changes until you agree. If the lock file has a key for\n" +
			"the plugin, the version must be signed by it.",
		Example: "  playwarden plugin update motd --to oci://ghcr.io/acme/motd:1.3.0 --grant execute:systemctl",
		RunE: func(command *cobra.Command, args []string) error {
			entries, err := u.choose(args)
			if err != nil {
				return err
			}
			if len(entries) == 0 {
				fmt.Fprintln(a.stdout, "No plugin has been downloaded.")
			}
			var problems diag.List
			for _, e := range entries {
				problems.Add(u.entry(command.Context(), e))
			}
			return problems.Err()
		},
	}
	command.Flags().StringVar(&u.to, "to", "", "take the new version from this URL or oci:// reference")
	command.Flags().StringArrayVar(&u.grants, "grant", nil, "agree to what is new, and add these grants: a list, all or none")
	return command
}

func (u *update) choose(names []string) ([]lockfile.Entry, error) {
	lock, err := u.readLock()
	if err != nil {
		return nil, err
	}
	var entries []lockfile.Entry
	if len(names) == 0 {
		entries = slices.DeleteFunc(lock.Entries, func(e lockfile.Entry) bool { return !e.Downloaded() })
	}
	for _, name := range names {
		named := entriesNamed(lock, name)
		if len(named) == 0 {
			return nil, notInLock(lock, name)
		}
		entries = append(entries, named...)
	}
	if len(entries) != 1 && (u.to != "" || u.grants != nil) {
		return nil, &exit{exitUsage, errors.New("--to and --grant are for one plugin, so name one")}
	}
	return entries, nil
}

// entry updates one file.
func (u *update) entry(ctx context.Context, old lockfile.Entry) error {
	if !old.Downloaded() {
		return diag.Errorf(diag.In(old.File), "this plugin was not downloaded, so it has no source to update from").
			WithHint("to pin it as it is now, run: playwarden plugin add %s", shellwords.Quote(old.File))
	}
	got, err := download.Get(ctx, cmp.Or(u.to, old.Source), download.Options{Signed: old.Key != ""})
	if err != nil {
		return err
	}
	e := old
	e.Source, e.SHA256, e.Digest = got.Source, lockfile.Sum(got.Content), got.Digest
	if err := checkSignature(&e, got.Content, got.Signature); err != nil {
		return err
	}
	if e.SHA256 == old.SHA256 {
		fmt.Fprintln(u.stdout, printable.Line(e.File+" is up to date."))
		return u.store(old, e, got.Content)
	}
	m, err := verifyDownload(&e, got.Content)
	if err != nil {
		return err
	}
	before := u.pinnedManifest(ctx, &old)
	fmt.Fprint(u.stdout, printable.Text(fmt.Sprintf("%s\n  version: %s -> %s\n  sha256:  %s\n",
		e.File, cmp.Or(before.Version(), "?"), cmp.Or(m.Version(), "?"), e.SHA256)))
	if e.Grants, err = u.agree(&old, before.Plugins, m.Plugins); err != nil {
		return err
	}
	e.Provides = plugin.Provides(m.Plugins)
	if err := u.store(old, e, got.Content); err != nil {
		return err
	}
	u.warnLacking(e.Grants, grant.Asked(m.Plugins...))
	_, err = fmt.Fprintln(u.stdout, printable.Line(fmt.Sprintf("Updated %s. Granted: %s", e.File, e.Grants)))
	return err
}

// pinnedManifest returns the old version's manifest. If that cannot be had, it is empty, and so everything counts as new.
func (u *update) pinnedManifest(ctx context.Context, old *lockfile.Entry) *manifest.Manifest {
	var content []byte
	if lock, err := u.readLock(); err == nil {
		content, _, _ = manifest.Open(lock.Locate(old))
	}
	if lockfile.Sum(content) != old.SHA256 {
		content, _ = fetchPinned(ctx, old)
	}
	m, err := verifyDownload(old, content)
	if err != nil {
		u.warn.At(diag.In(old.File), "the pinned version cannot be had, so all that the new one asks for is shown")
		return &manifest.Manifest{}
	}
	return m
}

// agree shows what is new, and returns the new version's grants: the old ones that it still asks for, as narrow as they
// were, and those that the user adds.
func (u *update) agree(old *lockfile.Entry, older, newer []abi.Plugin) (grant.Set, error) {
	asked := grant.Asked(newer...)
	kept, _ := old.Grants.Split(asked)
	// What the user withheld from the old version is not offered again.
	offered := grant.Asked(older...).Lacks(kept.Lacks(asked))
	claims := plugin.NewClaims(older, newer)
	if len(claims) > 0 {
		fmt.Fprintf(u.stdout, "  new in this version:\n    %s\n", strings.Join(claims, "\n    "))
	}
	list := strings.Join(u.grants, ",")
	// A plugin on the controller gets only the files and hosts that the user names, so yes is no answer.
	unnamed := slices.DeleteFunc(kept.Unnamed(newer...), func(g grant.Grant) bool { return slices.Contains(kept.Unnamed(older...), g) })
	if len(unnamed) > 0 && (u.grants == nil || list == bareGrant) {
		return nil, diag.Errorf(diag.In(old.File), "the new version asks for files or hosts that you must name, so it was not updated").
			WithHint("to agree, repeat the command for this plugin, and fill in --grant %s", unnamed.With(unnamed.Lacks(offered)...))
	}
	if u.grants == nil && len(claims) > 0 {
		answer, _ := u.terminal.Ask(fmt.Sprintf("Update, and add the grants: %s? [y/N] ", offered))
		if !isYes(answer) {
			return nil, diag.Errorf(diag.In(old.File), "the new version asks for more than the old, so it was not updated").
				WithHint("to agree, repeat the command for this plugin with --grant %s, or with narrower grants", shellwords.Quote(offered.String()))
		}
		list = bareGrant
	}
	switch list {
	case "", "none":
		return kept, nil
	case bareGrant:
		return kept.With(offered...), nil
	}
	more, err := u.parseGrants(list, asked)
	return kept.With(more...), err
}

// store writes the file and its entry, unless someone has changed that meanwhile.
func (u *update) store(old, e lockfile.Entry, content []byte) error {
	lock, err := u.readLock()
	if err != nil {
		return err
	}
	now := lock.At(lock.Locate(&old))
	if now == nil || now.SHA256 != old.SHA256 || now.Key != old.Key || !slices.Equal(now.Grants, old.Grants) {
		return diag.Errorf(diag.In(lock.Path()), "the entry for %s has changed meanwhile, so it was not updated", old.File)
	}
	if stateOf(lock, &e) != stateOK {
		if err := lock.Save(&e, content); err != nil {
			return err
		}
	}
	if e.SHA256 == old.SHA256 && e.Source == old.Source && e.Digest == old.Digest {
		return nil
	}
	lock.Put(e)
	return lock.Write()
}
