package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/download"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/lockfile"
	"github.com/playwarden/playwarden/internal/printable"
)

func pluginInstallCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "install",
		Short: "Fetch the plugins that playwarden.lock pins",
		Long: "Fetch each plugin of playwarden.lock that is missing from " + lockfile.Downloads + "/, or differs there, exactly as it was\n" +
			"pinned. The lock file does not change. It fails if any plugin is not as pinned afterwards.",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			lock, err := a.readLock()
			if err != nil {
				return err
			}
			var problems diag.List
			for i := range lock.Entries {
				e := &lock.Entries[i]
				if stateOf(lock, e) == stateOK {
					continue
				}
				if err := restore(command.Context(), lock, e); err != nil {
					problems.Add(err)
				} else {
					fmt.Fprintln(a.stdout, printable.Line("Installed "+e.File+" from "+e.Source))
				}
			}
			if len(problems) == 0 {
				fmt.Fprintf(a.stdout, "Plugins that are as the lock file pins them: %d\n", len(lock.Entries))
			}
			return problems.Err()
		},
	}
}

func restore(ctx context.Context, lock *lockfile.Lock, e *lockfile.Entry) error {
	if !e.Downloaded() {
		return diag.Errorf(diag.In(lock.Locate(e)), "this plugin is %s; only a download in %s/ can be restored", stateOf(lock, e), lockfile.Downloads).
			WithHint("build it or check it out; if it comes out different, add it again")
	}
	content, err := fetchPinned(ctx, e)
	if err != nil {
		return err
	}
	return lock.Save(e, content)
}

// fetchPinned checks no signature: the hash is that of a file whose signature was checked.
func fetchPinned(ctx context.Context, e *lockfile.Entry) ([]byte, error) {
	got, err := download.Get(ctx, e.Source, download.Options{Hashed: true, Digest: e.Digest})
	if err != nil {
		return nil, err
	}
	if sum := lockfile.Sum(got.Content); sum != e.SHA256 {
		return nil, diag.Errorf(diag.In(e.Source), "this now has the SHA-256 %s, and the lock file pins %s", sum, e.SHA256).
			WithHint("to see what has changed, run: playwarden plugin update")
	}
	return got.Content, nil
}
