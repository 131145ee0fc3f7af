// Package inifile holds the module ini_file, which edits single options and sections of an INI file.
package inifile

import (
	"errors"
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/attrs"
	"github.com/playwarden/playwarden/plugins/modules/shared/textfile"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("community.general.ini_file", iniFile) }

type iniArgs struct {
	textfile.Args
	setting
	Section          string    `json:"section"`
	SectionHasValues []setting `json:"section_has_values"`
	State            string    `json:"state"`
	Exclusive        bool      `json:"exclusive"`
	NoExtraSpaces    bool      `json:"no_extra_spaces"`
	IgnoreSpaces     bool      `json:"ignore_spaces"`
	AllowNoValue     bool      `json:"allow_no_value"`
	ModifyInactive   bool      `json:"modify_inactive_option"`
	Create           bool      `json:"create"`
	Follow           bool      `json:"follow"`
}

// A setting is an option with any number of values.
type setting struct {
	Option string   `json:"option"`
	Value  *string  `json:"value"`
	Values []string `json:"values"`
}

// values returns each value once.
func (s setting) values() (all []string) {
	if s.Value != nil {
		return []string{*s.Value}
	}
	for _, v := range s.Values {
		if !slices.Contains(all, v) {
			all = append(all, v)
		}
	}
	return all
}

func iniFile(c *module.Call, a iniArgs) (*module.Result, error) {
	switch hasValue := len(a.values()) > 0; {
	case a.State == "absent":
	case !hasValue && !a.AllowNoValue:
		return nil, errors.New("give value or values, or allow an option without one by allow_no_value")
	case hasValue && a.Option == "":
		return nil, errors.New("a value needs the option that it belongs to")
	}
	b := c.Batch()
	found := b.Add(abi.Op{Stat: &abi.Stat{Path: a.Path}})
	file, err := textfile.OpenBytes(c, b, a.Args)
	if err != nil {
		return nil, err
	}
	if !file.Exists() && !a.Create {
		return nil, file.Missing("Destination")
	}
	if !a.Follow {
		file.ReplaceLink()
	}
	text, msg := a.edit(file.Text)
	var saved *textfile.Saved
	if text == file.Text {
		saved, err = file.Keep()
	} else {
		saved, err = file.Save(text)
	}
	if err != nil {
		return nil, err
	}
	r := &module.Result{Changed: saved.Rewritten || saved.Attrs.Changes(), Diffs: saved.Diffs()[:1]}
	if saved.Backup != "" {
		r.Set("backup_file", saved.Backup)
	}
	if r.Msg(msg).Set("path", a.Path); r.Changed && !c.Check {
		return r, attrs.DescribePath(c, r, a.Path)
	}
	attrs.Describe(r, found.File)
	return r, nil
}
