package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/secrets"
	"github.com/playwarden/playwarden/host/internal/run/plan/overlay"
)

// The actions on a file.
const (
	Create = "create"
	Change = "change"
	Remove = "remove"
)

// File is the net change of a path, with the hosts that share it.
type File struct {
	Path   string   `json:"path"`
	Action string   `json:"action"`
	Hosts  []string `json:"hosts"`
	Before Side     `json:"before,omitzero"`
	After  Side     `json:"after,omitzero"`
	// Likely says that the change rests on the result of a command that the plan has run, and so is not held.
	Likely bool `json:"likely,omitempty"`
	// Details says in words what changes, besides Diff.
	Details []string `json:"details"`
	Diff    string   `json:"diff,omitempty"`
}

// Side is what is at a path before or after. The zero value is nothing.
type Side struct {
	Type abi.FileType `json:"type"`
	Mode string       `json:"mode,omitempty"`
	// Owner and Group are numbers where the name is not known.
	Owner  string `json:"owner"`
	Group  string `json:"group"`
	Target string `json:"target,omitempty"`
	// SHA256 is left out if the hosts differ in it, or if the content is or may be secret.
	SHA256 string `json:"sha256,omitempty"`
}

// files returns the net changes of all machines, sorted by path.
func (p *Planner) files() []File {
	type shared struct {
		File
		hosts map[string]bool
	}
	byChange := map[string]*shared{}
	diffs := map[diffKey]content{}
	for _, m := range p.machines {
		for name, planned := range m.files {
			file := p.describeFile(m, name, planned, diffs)
			if len(file.Details) == 0 && file.Diff == "" {
				continue
			}
			bare := file
			bare.Before.SHA256, bare.After.SHA256 = "", ""
			key := fmt.Sprintf("%#v", bare)
			if byChange[key] == nil {
				byChange[key] = &shared{file, map[string]bool{}}
			}
			first := byChange[key]
			maps.Copy(first.hosts, planned.targets)
			if first.Before != file.Before || first.After != file.After {
				first.File = bare
			}
		}
	}
	files := []File{}
	for _, file := range byChange {
		file.Hosts = hostNames(file.hosts)
		files = append(files, file.File)
	}
	slices.SortFunc(files, func(a, b File) int {
		return cmp.Or(slices.Compare(strings.Split(a.Path, "/"), strings.Split(b.Path, "/")), slices.Compare(a.Hosts, b.Hosts))
	})
	return files
}

// describeFile returns neither details nor a diff for a path that ends up as it was.
func (p *Planner) describeFile(m *machine, name string, planned *plannedFile, diffs map[diffKey]content) File {
	before, after := planned.before, planned.after
	file := File{Path: p.line(name), Action: Change, Before: p.side(before), After: p.side(after), Details: []string{}}
	switch {
	case before.Type == abi.Absent && after.Type == abi.Absent:
		return file
	case after.Type == abi.Absent:
		file.Action, file.Details = Remove, []string{string(before.Type)}
		return file
	case before.Type == abi.Absent:
		file.Action, file.Details = Create, file.After.words()
	case before.Type != after.Type:
		file.Details = append(file.After.words(), "in place of a "+string(before.Type))
	default:
		file.Details = differences(&file, planned)
	}
	if after.Type != abi.Directory && after.Links > 1 && after.Inode != before.Inode {
		file.Details = append(file.Details, "hard link")
	}
	if after.Type == abi.Regular && !sameContent(before, after) {
		key := diffKey{file.Path, before.Type, before.Digest, after.Digest, m.hidden[name]}
		shown, known := diffs[key]
		if !known {
			shown = p.compare(key, before, after)
			diffs[key] = shown
		}
		file.Diff, file.Details = shown.diff, append(file.Details, shown.words...)
		if !shown.secret {
			file.After.SHA256 = after.Digest
		}
	}
	if len(file.Details) == 0 && file.Diff == "" {
		return file
	}
	if planned.backup {
		file.Details = append(file.Details, "with a backup")
	}
	file.Likely = planned.likely
	if file.Likely {
		file.Details = append(file.Details, "if the commands that the plan ran answer the same in the run")
	} else if m.doubtedAt(overlay.Use{Path: name}) != "" {
		file.Details = append(file.Details, "and a step that is not predicted may change it further")
	}
	return file
}

func sameContent(before, after overlay.State) bool {
	return before.Type == abi.Regular && (before.Digest != "" && before.Digest == after.Digest || before.Inode == after.Inode)
}

func (p *Planner) side(state overlay.State) Side {
	if state.Type == abi.Absent {
		return Side{}
	}
	side := Side{
		Type: state.Type, Owner: p.line(cmp.Or(state.User, strconv.Itoa(state.UID))), Group: p.line(cmp.Or(state.Group, strconv.Itoa(state.GID))),
		Target: p.line(state.Target),
	}
	if state.Type != abi.Symlink {
		side.Mode = fmt.Sprintf("%04o", state.Mode)
	}
	return side
}

func (s Side) words() []string {
	owner := "owner " + s.Owner + ":" + s.Group
	if s.Type == abi.Symlink {
		return []string{"link to " + s.Target, owner}
	}
	return []string{string(s.Type), "mode " + s.Mode, owner}
}

// differences compares all but the content of two sides of one type.
func differences(file *File, planned *plannedFile) []string {
	words := []string{}
	add := func(differs bool, what, old, now string) {
		if differs {
			words = append(words, what+" "+old+" -> "+now)
		}
	}
	before, after, old, now := planned.before, planned.after, file.Before, file.After
	add(before.Target != after.Target, "link to", old.Target, now.Target)
	add(old.Mode != now.Mode, "mode", old.Mode, now.Mode)
	add(before.UID != after.UID, "owner", old.Owner, now.Owner)
	add(before.GID != after.GID, "group", old.Group, now.Group)
	add(before.Context != after.Context, "label", strconv.Quote(before.Context), strconv.Quote(after.Context))
	if after.Flags != nil {
		words = append(words, "attributes")
	}
	if planned.touched {
		words = append(words, "times")
	}
	return words
}

// diffKey is equal for changes of content that look the same, so that each is worked out once for all hosts.
type diffKey struct {
	path          string
	oldType       abi.FileType
	before, after string
	hidden        bool
}

// content is what is shown of a change of content: a diff, or words in its place.
type content struct {
	diff   string
	words  []string
	secret bool
}

func (p *Planner) compare(key diffKey, before, after overlay.State) content {
	if key.hidden {
		return content{words: []string{"content hidden by no_log or diff: false"}, secret: true}
	}
	old, oldKnown, oldName := "", true, "/dev/null"
	if before.Type == abi.Regular {
		old, oldKnown = p.store.Text(before)
		oldName = key.path
	}
	now, known := p.store.Text(after)
	// Masking comes first, since a diff would take a secret of several lines apart.
	shownOld, shownNow := p.options.Secrets.Redact(old), p.options.Secrets.Redact(now)
	c := content{secret: shownNow != now}
	switch {
	case !known || !oldKnown:
		c.words = []string{fmt.Sprintf("new content of %d bytes, too large for a diff or not readable", after.Size)}
	case strings.ContainsRune(old+now, 0) || !utf8.ValidString(old) || !utf8.ValidString(now):
		c.words = []string{fmt.Sprintf("new binary content of %d bytes", after.Size)}
	case shownOld == shownNow && old != now:
		c.words = []string{"a secret in it changes"}
	default:
		diff, _ := udiff.ToUnified(oldName, key.path, shownOld, udiff.Lines(shownOld, shownNow), p.options.DiffContext) // The edits are its own.
		c.diff = p.options.Secrets.Shown(hideReplacedSecrets(diff))
	}
	return c
}

// hideReplacedSecrets masks the lines that go where lines with a secret come: the old secret is not known as one.
func hideReplacedSecrets(diff string) string {
	hunks := strings.Split(diff, "\n@@")
	for i := 1; i < len(hunks); i++ {
		lines := strings.Split(hunks[i], "\n")
		if !slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, "+") && strings.Contains(line, secrets.Mask) }) {
			continue
		}
		for j, line := range lines {
			if strings.HasPrefix(line, "-") {
				lines[j] = "-" + secrets.Mask
			}
		}
		hunks[i] = strings.Join(lines, "\n")
	}
	return strings.Join(hunks, "\n@@")
}
