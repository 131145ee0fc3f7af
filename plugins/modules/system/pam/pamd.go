package pam

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/playwarden/playwarden/plugins/modules/shared/filewrite"
	"github.com/playwarden/playwarden/plugins/modules/shared/textfile"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("community.general.pamd", pamd) }

type pamdArgs struct {
	Name       string   `json:"name"`
	Path       string   `json:"path"`
	Backup     bool     `json:"backup"`
	State      string   `json:"state"`
	Type       string   `json:"type"`
	Control    string   `json:"control"`
	Module     string   `json:"module_path"`
	NewType    string   `json:"new_type"`
	NewControl string   `json:"new_control"`
	NewModule  string   `json:"new_module_path"`
	Arguments  []string `json:"module_arguments"`
}

func pamd(c *module.Call, a pamdArgs) (*module.Result, error) {
	if err := a.check(); err != nil {
		return nil, err
	}
	path := a.Name
	if !strings.HasPrefix(path, "/") {
		path = filewrite.Join(a.Path, a.Name)
	}
	file, err := textfile.OpenBytes(c, c.Batch(), textfile.Args{Path: path, Args: filewrite.Args{Backup: a.Backup}})
	if err != nil {
		return nil, err
	}
	if !file.Exists() {
		return nil, fmt.Errorf("the PAM service's file %s does not exist", path)
	}
	entries, count := a.edit(parseService(file.Text))
	r := (&module.Result{Changed: count > 0}).Set("change_count", count).Set("backupdest", "")
	if count == 0 {
		return r, nil
	}
	saved, err := file.Save(formatService(entries, time.Now()))
	if err != nil {
		return nil, err
	}
	return r.Set("backupdest", saved.Backup), nil
}

func (a pamdArgs) check() error {
	inserts := a.State == "before" || a.State == "after"
	switch {
	case inserts && (a.NewControl == "" || a.NewModule == ""):
		return errors.New("a new rule needs new_control and new_module_path")
	case strings.ContainsAny(a.NewModule, "\r\n"):
		return errors.New("new_module_path cannot hold a line break")
	case a.NewControl != "" && (inserts || a.State == "updated"):
		return checkControl(tidyControl(a.NewControl))
	}
	return nil
}

// edit returns the entries as they should be, and how many rules that changes.
func (a pamdArgs) edit(entries []entry) (edited []entry, count int) {
	wanted := entry{kind: a.Type, control: tidyControl(a.Control), path: a.Module}
	added := entry{kind: a.NewType, control: tidyControl(a.NewControl), path: a.NewModule, arguments: a.words()}
	for i, e := range entries {
		replacement := []entry{e}
		switch {
		case !e.matches(wanted):
		case a.State == "absent":
			replacement = nil
		case a.State == "before":
			if !nearest(slices.Backward(entries[:i])).matches(added) {
				replacement = []entry{added, e}
			}
		case a.State == "after":
			if !nearest(slices.All(entries[i+1:])).matches(added) {
				replacement = []entry{e, added}
			}
		default:
			replacement[0] = a.update(e)
		}
		if len(replacement) != 1 || replacement[0].String() != e.String() {
			count++
		}
		edited = append(edited, replacement...)
	}
	return edited, count
}

// nearest returns the first entry that is neither blank nor a comment.
func nearest(entries func(yield func(int, entry) bool)) entry {
	for _, e := range entries {
		if text := strings.TrimSpace(e.String()); text != "" && text[0] != '#' {
			return e
		}
	}
	return entry{}
}

func (a pamdArgs) words() []string { return splitWords(strings.Join(a.Arguments, " ")) }

func (a pamdArgs) update(e entry) entry {
	words := a.words()
	switch a.State {
	case "args_absent":
		e.arguments = slices.DeleteFunc(slices.Clone(e.arguments), func(word string) bool { return slices.Contains(words, word) })
	case "args_present":
		e.arguments = withArguments(e.arguments, words)
	default:
		e.kind, e.control, e.path = cmp.Or(a.NewType, e.kind), cmp.Or(tidyControl(a.NewControl), e.control), cmp.Or(a.NewModule, e.path)
		if a.Arguments != nil {
			e.arguments = words
		}
	}
	return e
}

// withArguments gives each name=value its new value in place. What is missing goes last, with plain words first, and
// before a comment, where PAM would not see it.
func withArguments(old, wanted []string) []string {
	end := slices.IndexFunc(old, func(word string) bool { return word[0] == '#' })
	if end < 0 {
		end = len(old)
	}
	arguments := slices.Clone(old[:end])
	var plain, named []string
	for _, word := range wanted {
		name, _, hasValue := strings.Cut(word, "=")
		for i, present := range arguments {
			if hasValue && strings.HasPrefix(present, name+"=") {
				arguments[i] = word
			}
		}
		switch {
		case slices.Contains(slices.Concat(arguments, plain, named), word):
		case hasValue:
			named = append(named, word)
		default:
			plain = append(plain, word)
		}
	}
	return slices.Concat(arguments, plain, named, old[end:])
}
