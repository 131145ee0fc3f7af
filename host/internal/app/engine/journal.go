package engine

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/run/journal"
)

// JournalOptions say where a run is recorded.
type JournalOptions struct {
	// Path is empty for a run without a journal.
	Path    string
	Resume  bool
	Unknown journal.Choices
}

// openJournal opens a new journal, or that of the run to resume.
func (r *Run) openJournal(env *action.Env) (*journal.Journal, error) {
	if r.Step {
		return nil, errors.New("--step cannot be used with a journal")
	}
	o := journal.Options{
		Path: r.Config.Path(r.Journal.Path), Resume: r.Journal.Resume, Keyring: r.options.Keyring, Include: r.loader.Include,
		Base: filepath.Dir(r.Config.Path(r.Playbooks[0].Path)), Flags: r.flagsToShare(), Secrets: r.options.Reporter.Secrets(), Warn: r.warn,
	}
	for _, book := range r.Playbooks {
		o.Plays = append(o.Plays, book.Plays...)
	}
	j, err := journal.Open(o)
	if err != nil {
		return nil, err
	}
	if o.Resume {
		env.Say(fmt.Sprintf("Resuming %s. Finished steps, which are not run again: %d", r.Journal.Path, j.Finished()))
	}
	return j, nil
}

// flagsToShare returns the flags and settings that decide which steps a run has, and how it does them.
func (r *Run) flagsToShare() map[string]string {
	c := r.Config
	when := func(set bool, text string) string {
		if set {
			return text
		}
		return ""
	}
	sorted := func(tags []string) string { return strings.Join(slices.Sorted(slices.Values(tags)), ",") }
	return map[string]string{
		journal.CheckFlag: when(r.Check, "set"), "--tags": sorted(r.Tags.Only), "--skip-tags": sorted(r.Tags.Skip), "--limit": r.Limit,
		"--slice": when(r.Slices > 0, fmt.Sprintf("%d/%d", r.Slice, r.Slices)), "--start-at-task": r.StartAt,
		"--become": when(config.Become.Get(c), "set"), "--become-user": config.BecomeUser.Get(c),
		"--mask-vault": when(config.MaskVault.Get(c), "set"), "hash_behaviour": config.HashBehaviour.Get(c),
	}
}
