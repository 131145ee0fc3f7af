// Package pam holds the modules pam_limits and pamd, which edit PAM's files.
package pam

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/filewrite"
	"github.com/playwarden/playwarden/plugins/modules/shared/textfile"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("community.general.pam_limits", pamLimits) }

type limit struct {
	Dest    string `json:"dest"`
	Backup  bool   `json:"backup"`
	Domain  string `json:"domain"`
	Type    string `json:"limit_type"`
	Item    string `json:"limit_item"`
	Value   string `json:"value"`
	UseMax  bool   `json:"use_max"`
	UseMin  bool   `json:"use_min"`
	Comment string `json:"comment"`
}

func pamLimits(c *module.Call, l limit) (*module.Result, error) {
	if l.UseMax && l.UseMin {
		return nil, errors.New("use_min and use_max cannot both be true")
	}
	if _, err := l.rank(l.Value); err != nil {
		return nil, err
	}
	if len(strings.Fields(l.Domain)) != 1 || strings.ContainsAny(l.Domain+l.Comment, "\r\n") {
		return nil, errors.New("domain must be one word, and comment one line")
	}
	b := c.Batch()
	folder := b.Add(abi.Op{Stat: &abi.Stat{Path: filewrite.Folder(l.Dest), Follow: true}})
	file, err := textfile.OpenBytes(c, b, textfile.Args{Path: l.Dest, Args: filewrite.Args{Backup: l.Backup}})
	if err != nil {
		return nil, err
	}
	if folder.File.Type != abi.Directory {
		return nil, fmt.Errorf("the folder of %s does not exist", l.Dest)
	}
	text, line, err := l.edit(file.Text)
	if err != nil {
		return nil, err
	}
	saved, err := file.Save(text)
	if err != nil {
		return nil, err
	}
	r := &module.Result{Changed: saved.Rewritten, Diffs: []module.Diff{{Before: file.Text, After: text}}}
	if saved.Backup != "" {
		r.Set("backup_file", saved.Backup)
	}
	return r.Msg(line), nil
}

// rank checks a value, and returns a number that orders it among others.
func (l limit) rank(value string) (float64, error) {
	if l.Item == "nice" || l.Item == "priority" {
		n, err := strconv.Atoi(value)
		if err != nil || n < -20 || n > 19 {
			return 0, fmt.Errorf("%s must be a number from -20 to 19, not %q", l.Item, value)
		}
		return float64(n), nil
	}
	const unlimited = 1e30
	if slices.Contains([]string{"unlimited", "infinity", "-1"}, value) {
		return unlimited, nil
	}
	n, err := strconv.ParseUint(value, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%s must be unlimited, infinity, -1 or a whole number, not %q", l.Item, value)
	}
	return float64(n), nil
}

// edit returns the file with the limit in it, and the limit's line. So that both engines leave the same file, a task
// without a comment borrows the first one that follows a setting, line end and all.
func (l limit) edit(text string) (edited, own string, err error) {
	lines := textfile.Lines(text)
	for i, line := range lines {
		setting, comment, _ := strings.Cut(line, "#")
		if setting != "" {
			l.Comment = cmp.Or(l.Comment, comment)
		}
		fields := strings.Fields(setting)
		if len(fields) != 4 || fields[0] != l.Domain || fields[1] != l.Type || fields[2] != l.Item {
			continue
		}
		stays, err := l.accepts(fields[3])
		if err != nil {
			return "", "", fmt.Errorf("%s:%d: %w", l.Dest, i+1, err)
		}
		if !stays {
			lines[i] = l.line()
		}
		own = lines[i]
	}
	if own == "" {
		own = l.line()
		return textfile.Append(text, own), own, nil
	}
	return strings.Join(lines, ""), own, nil
}

// accepts reports whether the value that the file has may stay.
func (l limit) accepts(found string) (bool, error) {
	if found == l.Value || !l.UseMax && !l.UseMin {
		return found == l.Value, nil
	}
	wanted, _ := l.rank(l.Value) // It has been checked.
	has, err := l.rank(found)
	return l.UseMax && has >= wanted || l.UseMin && has <= wanted, err
}

func (l limit) line() string {
	fields := []string{l.Domain, l.Type, l.Item, l.Value}
	if l.Comment != "" {
		fields = append(fields, "#"+l.Comment)
	}
	return strings.Join(fields, "\t") + "\n"
}
