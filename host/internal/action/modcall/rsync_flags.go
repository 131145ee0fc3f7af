package modcall

import (
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/argspec"
	"github.com/playwarden/playwarden/internal/python/shellwords"
)

// The flags that a module may choose by itself. None names a program, or a path on the controller.
var (
	plainFlags = strings.Fields(`-F --archive --checksum --compress --copy-links --delay-updates --delete --delete-after
		--delete-excluded --dirs --existing --group --hard-links --ignore-existing --itemize-changes --links
		--numeric-ids --omit-dir-times --owner --partial --perms --recursive --size-only --sparse --times --update --verbose
		--no-group --no-links --no-owner --no-perms --no-recursive --no-times`)
	valueFlags = strings.Fields(`--bwlimit --chmod --exclude --include --out-format --timeout`)
	// receiverFlags name paths on the receiving side, so they are for pushes alone.
	receiverFlags = strings.Fields(`--link-dest`)
)

// rsyncFlags checks a module's flags, and adds the user's.
func (s *callState) rsyncFlags(op *abi.Rsync) ([]string, error) {
	for _, flag := range op.Flags {
		name, _, valued := strings.Cut(flag, "=")
		allowed := slices.Contains(plainFlags, flag) ||
			valued && (slices.Contains(valueFlags, name) || !op.Pull && slices.Contains(receiverFlags, name))
		if !allowed {
			return nil, s.overstep("gave rsync the flag %q, which a module may not choose", flag)
		}
	}
	flags := slices.Clone(op.Flags)
	if s.Check {
		flags = append(flags, "--dry-run")
	}
	own, err := s.userFlags(op.UserFlags)
	return append(flags, own...), err
}

// userFlags returns the words of a list option, if the task itself sets it.
func (s *callState) userFlags(name string) (flags []string, err error) {
	option := argspec.Lookup(s.Plugin.Spec.Options, name)
	if option == nil || s.depth > 0 || !slices.Contains(s.valid.Given, option.Name) {
		return nil, nil
	}
	pos := s.argPos(option.Name)
	items, _ := value.Seq(s.valid.Args.Value(option.Name))
	for _, item := range items {
		text, _ := item.(string)
		words, err := shellwords.Split(text)
		if err != nil {
			return nil, diag.Errorf(pos, "%q in %s cannot be split into words: %w", text, name, err)
		}
		// Only the first word can be a flag, so the rest is the value of --rsync-path=sudo rsync or --exclude=a b.
		if len(words) > 1 && strings.Contains(words[0], "=") && !strings.Contains(text, " -") {
			words = []string{strings.Join(words, " ")}
		}
		flags = append(flags, words...)
	}
	for i, flag := range flags {
		switch {
		case i == 0 && !strings.HasPrefix(flag, "-"), flag == "--":
			return nil, diag.Errorf(pos, "%q in %s is not a flag of rsync", flag, name)
		case choosesTransport(flag):
			return nil, diag.Errorf(pos, "%s cannot hold %s", name, flag).
				WithHint("rsync travels over the task's own connection, so put SSH's settings in the inventory")
		}
	}
	return flags, nil
}

func choosesTransport(flag string) bool {
	if strings.HasPrefix(flag, "--") {
		name, _, _ := strings.Cut(flag, "=")
		return name == "--rsh" || name == "--daemon" || name == "--server" || name == "--old-args"
	}
	// In a cluster of short flags, what follows one that takes a value is that value.
	first := strings.IndexAny(flag, "efBTM@")
	return strings.HasPrefix(flag, "-") && first > 0 && flag[first] == 'e' && !strings.Contains(flag[:first], " ")
}
