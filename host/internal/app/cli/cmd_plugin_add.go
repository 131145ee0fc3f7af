package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/download"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/grant"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/lockfile"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/manifest"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/manual"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/signature"
	"github.com/playwarden/playwarden/internal/printable"
	"github.com/playwarden/playwarden/internal/weburl"
)

// bareGrant is what --grant holds when no "=" follows it.
const bareGrant = "all"

// addition is one run of `plugin add`.
type addition struct {
	*app
	grants []string
	sum    string
	// key is what --key names, as an entry holds it.
	key string

	lock     *lockfile.Lock
	entry    lockfile.Entry
	content  []byte
	manifest *manifest.Manifest
}

func pluginAddCommand(a *app) *cobra.Command {
	add := &addition{app: a}
	command := &cobra.Command{
		Use:   "add PATH|URL|oci://REFERENCE",
		Short: "Pin a plugin in playwarden.lock, and grant it capabilities",
		Long: "Show what a Wasm file takes and asks for, and record its source, its SHA-256 and what you grant in playwarden.lock.\n" +
			"A file stays where it is; a URL is saved in " + lockfile.Downloads + "/. Adding a file again replaces its grants.\n\n" +
			"The grants are read[:PATH], write[:PATH], execute[:PROGRAM], network[:HOST[:PORT]], controller, rsync,\n" +
			"artifacts, connection, env:NAME and config:SECTION.KEY, or all, or none.",
		Example: "  playwarden plugin add library/motd.wasm --grant read:/etc/motd,write:/etc/motd",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			source, err := add.takeGrants(args)
			if err != nil {
				return &exit{exitUsage, err}
			}
			if add.lock, err = a.readLock(); err != nil {
				return err
			}
			if command.Flags().Changed("key") {
				if add.key, err = signature.ReadKey(add.key); err != nil {
					return err
				}
			}
			if lockfile.IsURL(source) {
				err = add.fetch(command, source)
			} else {
				err = add.open(source)
			}
			if err != nil {
				return err
			}
			return add.finish(lockfile.IsURL(source))
		},
	}
	flags := command.Flags()
	flags.StringArrayVar(&add.grants, "grant", nil, "grant these, with commas between, and don't ask; alone, all that the file asks for")
	flags.Lookup("grant").NoOptDefVal = bareGrant
	flags.StringVar(&add.sum, "sha256", "", "refuse a file that does not have this hash")
	flags.StringVar(&add.key, "key", "", "refuse this and later versions unless this minisign public key, or the one in this file, has signed them")
	return command
}

// takeGrants returns the source among the arguments. Since --grant may stand alone, a list after it arrives as one too.
func (add *addition) takeGrants(args []string) (source string, err error) {
	at := max(slices.IndexFunc(args, func(arg string) bool { return strings.HasSuffix(arg, ".wasm") || lockfile.IsURL(arg) }), 0)
	for i, list := range args {
		if i == at {
			continue
		}
		bare := slices.Index(add.grants, bareGrant)
		if bare < 0 {
			return "", fmt.Errorf("plugin add takes one file or URL, so %q is too much", list)
		}
		add.grants = append(slices.Delete(add.grants, bare, bare+1), list)
	}
	if len(add.grants) > 1 && (slices.Contains(add.grants, bareGrant) || slices.Contains(add.grants, "none")) {
		return "", errors.New("--grant takes either a list, or all, or none")
	}
	return args[at], nil
}

func (add *addition) open(source string) (err error) {
	if add.content, add.manifest, err = manifest.Open(source); err != nil {
		return diag.At(diag.In(source), err)
	}
	path, err := filepath.Abs(source)
	if err != nil {
		return err
	}
	file := add.lock.Relative(path)
	add.entry = lockfile.Entry{File: file, Source: file, SHA256: lockfile.Sum(add.content)}
	old := add.lock.At(path)
	add.entry.Key = add.keyFor(old)
	same := old != nil && old.SHA256 == add.entry.SHA256
	if same && lockfile.IsURL(old.Source) {
		add.entry.Source, add.entry.Digest = old.Source, old.Digest
	}
	// New grants for the pinned content need no new proof.
	if add.entry.Key == "" || same && old.Key == add.entry.Key {
		return nil
	}
	signed, err := signature.Beside(source)
	if err != nil {
		return err
	}
	return checkSignature(&add.entry, add.content, signed)
}

// keyFor returns the key that must have signed a file. That of its old entry holds until --key replaces it.
func (add *addition) keyFor(old *lockfile.Entry) string {
	if add.key == "" && old != nil {
		return old.Key
	}
	return add.key
}

func (add *addition) fetch(command *cobra.Command, source string) error {
	add.entry.File = filepath.Join(lockfile.Downloads, download.Name(source))
	path := add.lock.Locate(&add.entry)
	add.entry.Key = add.keyFor(add.lock.At(path))
	got, err := download.Get(command.Context(), source, download.Options{Hashed: add.sum != "", Signed: add.entry.Key != ""})
	if err != nil {
		return err
	}
	if weburl.Split(source).Login != "" {
		add.warn.At(diag.Pos{}, "the URL's login is not stored, and plugin install and update will need one: %s", download.LoginHint(got.Source))
	}
	add.content = got.Content
	add.entry.Source, add.entry.SHA256, add.entry.Digest = got.Source, lockfile.Sum(got.Content), got.Digest
	if err := checkSignature(&add.entry, got.Content, got.Signature); err != nil {
		return err
	}
	if add.manifest, err = verifyDownload(&add.entry, got.Content); err != nil {
		return err
	}
	if there, err := os.ReadFile(path); err == nil && add.lock.At(path) == nil && lockfile.Sum(there) != add.entry.SHA256 {
		return diag.Errorf(diag.In(path), "another file has this name, and is not in the lock file").WithHint("move it away first")
	}
	return nil
}

func (add *addition) finish(downloaded bool) (err error) {
	e := &add.entry
	if add.sum != "" && !strings.EqualFold(add.sum, e.SHA256) {
		return fmt.Errorf("%s has the SHA-256 %s, not %s; nothing was added", e.Source, e.SHA256, add.sum)
	}
	e.Provides = plugin.Provides(add.manifest.Plugins)
	asked := grant.Asked(add.manifest.Plugins...)
	fmt.Fprint(add.stdout, add.describe())
	if err := add.requireNames(); err != nil {
		return err
	}
	if e.Grants, err = add.choose(asked); err != nil {
		return err
	}
	// The answer may have taken a while.
	if add.lock, err = add.readLock(); err != nil {
		return err
	}
	if downloaded {
		if err := add.lock.Save(e, add.content); err != nil {
			return err
		}
	}
	add.lock.Put(*e)
	if err := add.lock.Write(); err != nil {
		return err
	}
	add.warnLacking(e.Grants, asked)
	_, err = fmt.Fprintf(add.stdout, "Added %s to %s. Granted: %s\n", e.File, filepath.Base(add.lock.Path()), e.Grants)
	return err
}

func (add *addition) describe() string {
	e := &add.entry
	text := fmt.Sprintf("source:  %s\nsha256:  %s\n", e.Source, e.SHA256) + pinsOf(e, "%-9s%s\n")
	if add.manifest.Version() != "" {
		text += "version: " + printable.Line(add.manifest.Version()) + "\n"
	}
	old := add.lock.At(add.lock.Locate(e))
	if old != nil && old.Key != "" && old.Key != e.Key {
		text += "CHANGED: it had the key " + printable.Line(old.Key) + "\n"
	}
	if old != nil && old.SHA256 != e.SHA256 {
		text += fmt.Sprintf("CHANGED: it had the SHA-256 %s, came from %s, and was granted %s\n", old.SHA256, old.Source, old.Grants)
	}
	for i := range add.manifest.Plugins {
		spec := &add.manifest.Plugins[i]
		text += "\n" + manual.Requests(spec, plugin.Takes(spec))
	}
	return text + unknownKinds(add.manifest) + "\n"
}

// requireNames refuses to grant whole what a plugin on the controller can have only for named files or hosts.
func (add *addition) requireNames() error {
	list := strings.Join(add.grants, ",")
	given, _ := grant.ParseList(list) // What is wrong in the list is reported when it is chosen.
	unnamed := given.Unnamed(add.manifest.Plugins...)
	whole := func(g grant.Grant) bool {
		return list == "" || list == bareGrant || slices.Contains(given, grant.Grant{Kind: g.Kind})
	}
	if !slices.ContainsFunc(unnamed, whole) {
		return nil
	}
	given = slices.DeleteFunc(given, func(g grant.Grant) bool { return g.Only == "" && unnamed.Answers(g) })
	return diag.Errorf(diag.Pos{}, "a plugin that works on the controller gets only the files and hosts that you name; nothing was added").
		WithHint("fill in --grant %s", given.Completed(add.manifest.Plugins...))
}

// choose returns what the flags grant, or else asks.
func (add *addition) choose(asked grant.Set) (grant.Set, error) {
	list := strings.Join(add.grants, ",")
	switch {
	case list == bareGrant || add.grants == nil && len(asked) == 0:
		return asked, nil
	case list == "none":
		return nil, nil
	case add.grants == nil:
		answer, _ := add.terminal.Ask(fmt.Sprintf("Grant %s? [y/N] ", asked))
		if isYes(answer) {
			return asked, nil
		}
		return nil, diag.Errorf(diag.Pos{}, "nothing was granted, and nothing was added").
			WithHint("to grant without being asked, or to narrow a grant, use --grant %s", asked)
	}
	return add.parseGrants(list, asked)
}

func isYes(answer string) bool {
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes"
}

func (a *app) warnLacking(granted, asked grant.Set) {
	if lacking := granted.Lacks(asked); len(lacking) > 0 {
		a.warn.At(diag.Pos{}, "not granted: %s; a module that asks for any of that is refused", lacking)
	}
}

// parseGrants returns those of a list that are asked for.
func (a *app) parseGrants(list string, asked grant.Set) (grant.Set, error) {
	grants, err := grant.ParseList(list)
	if err != nil {
		return nil, &exit{exitUsage, err}
	}
	wanted, unwanted := grants.Split(asked)
	if len(unwanted) > 0 {
		a.warn.At(diag.Pos{}, "the file does not ask for %s, so that is left out", unwanted)
	}
	return wanted, nil
}
