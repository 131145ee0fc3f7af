package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/lockfile"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/manifest"
	"github.com/playwarden/playwarden/internal/printable"
)

func (a *app) readLock() (*lockfile.Lock, error) {
	return lockfile.Read(cmp.Or(config.LockFile.Get(a.config), filepath.Join(a.config.Dir(), lockfile.Name)))
}

func pluginListCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "Show the plugins in playwarden.lock, what each takes, and what it was granted",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			lock, err := a.readLock()
			if err != nil {
				return err
			}
			var blocks []string
			for _, e := range lock.Entries {
				blocks = append(blocks, fmt.Sprintf("%s\n  provides: %s\n  source:   %s\n  sha256:   %s\n  granted:  %s\n  state:    %s\n",
					e.File, strings.Join(e.Provides, ", "), e.Source, e.SHA256, e.Grants, stateOf(lock, &e))+
					pinsOf(&e, "  %-10s%s\n")+takenBy(lock, &e))
			}
			_, err = fmt.Fprint(a.stdout, printable.Text(cmp.Or(strings.Join(blocks, "\n"), "No plugin has been added.\n")))
			return err
		},
	}
}

// pinsOf formats a label and a value for an entry's digest and key, if it has them.
func pinsOf(e *lockfile.Entry, format string) string {
	var text string
	if e.Digest != "" {
		text += fmt.Sprintf(format, "digest:", e.Digest)
	}
	if e.Key != "" {
		text += fmt.Sprintf(format, "key:", e.Key)
	}
	return text
}

// takenBy describes the plugins that an entry's file holds now. It is empty if the file cannot be read, which stateOf tells.
func takenBy(lock *lockfile.Lock, e *lockfile.Entry) string {
	_, m, _ := manifest.Open(lock.Locate(e))
	if m == nil {
		return ""
	}
	var text strings.Builder
	if m.Version() != "" {
		fmt.Fprintf(&text, "  version:  %s\n", printable.Line(m.Version()))
	}
	for i := range m.Plugins {
		spec := &m.Plugins[i]
		fmt.Fprintf(&text, "  %s %s takes:\n", spec.Kind, spec.Name)
		for _, line := range plugin.Takes(spec) {
			fmt.Fprintf(&text, "    %s\n", line)
		}
	}
	return text.String()
}

const stateOK = "ok"

func stateOf(lock *lockfile.Lock, e *lockfile.Entry) string {
	content, err := os.ReadFile(lock.Locate(e))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "missing"
	case err != nil:
		return err.Error()
	case lockfile.Sum(content) != e.SHA256:
		return "changed, and refused until it is added again"
	}
	return stateOK
}

func pluginRemoveCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "remove NAME|PATH|URL",
		Short: "Take a plugin's file out of playwarden.lock, with its grants",
		Long:  "Take a plugin's file out of playwarden.lock, with its grants. The file is deleted only if `plugin add` downloaded it.",
		Args:  cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			lock, err := a.readLock()
			if err != nil {
				return err
			}
			named := entriesNamed(lock, args[0])
			if len(named) == 0 {
				return notInLock(lock, args[0])
			}
			lock.Entries = slices.DeleteFunc(lock.Entries, func(e lockfile.Entry) bool {
				return slices.ContainsFunc(named, func(n lockfile.Entry) bool { return n.File == e.File })
			})
			if err := lock.Write(); err != nil {
				return err
			}
			for _, e := range named {
				if e.Downloaded() && stateOf(lock, &e) == stateOK {
					err = errors.Join(err, os.Remove(lock.Locate(&e)))
				}
				fmt.Fprintln(a.stdout, printable.Text("Removed "+e.File+": "+strings.Join(e.Provides, ", ")))
			}
			return err
		},
	}
}

func notInLock(lock *lockfile.Lock, name string) error {
	return diag.Errorf(diag.In(lock.Path()), "there is no plugin %q in the lock file", name).
		WithHint("`playwarden plugin list` shows what is")
}

// entriesNamed returns the entries that a path, a source or a plugin's name means.
func entriesNamed(lock *lockfile.Lock, name string) []lockfile.Entry {
	path, _ := filepath.Abs(name)
	if e := lock.At(path); e != nil {
		return []lockfile.Entry{*e}
	}
	return slices.DeleteFunc(slices.Clone(lock.Entries), func(e lockfile.Entry) bool {
		return e.Source != name && !slices.ContainsFunc(e.Provides, func(p string) bool {
			return strings.HasSuffix(p, " "+name) || strings.HasSuffix(p, "."+name)
		})
	})
}
