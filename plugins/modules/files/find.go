package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/filemode"
	"github.com/playwarden/playwarden/plugins/modules/shared/filewrite"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("ansible.builtin.find", find) }

type findArgs struct {
	Paths         []string      `json:"paths"`
	Recurse       bool          `json:"recurse"`
	Depth         int           `json:"depth"`
	Follow        bool          `json:"follow"`
	Limit         *int          `json:"limit"`
	FileType      string        `json:"file_type"`
	Hidden        bool          `json:"hidden"`
	Patterns      []string      `json:"patterns"`
	Excludes      []string      `json:"excludes"`
	UseRegex      bool          `json:"use_regex"`
	Age           *string       `json:"age"`
	AgeStamp      string        `json:"age_stamp"`
	Size          *string       `json:"size"`
	Mode          filemode.Mode `json:"mode"`
	ExactMode     bool          `json:"exact_mode"`
	Contains      *string       `json:"contains"`
	ReadWholeFile bool          `json:"read_whole_file"`
	Encoding      string        `json:"encoding"`
	GetChecksum   bool          `json:"get_checksum"`
	Algorithm     string        `json:"checksum_algorithm"`
}

// search is one run of find.
type search struct {
	findArgs
	call     *module.Call
	result   *module.Result
	criteria *criteria
	matches  []abi.File
	examined int
	skipped  module.Object
}

var errLimit = errors.New("the limit is reached")

func find(c *module.Call, a findArgs) (r *module.Result, err error) {
	if a.Limit != nil && *a.Limit <= 0 {
		return nil, fmt.Errorf("limit cannot be %d: leave it out to find everything", *a.Limit)
	}
	s := &search{findArgs: a, call: c, result: module.NewResult()}
	if s.criteria, err = newCriteria(c, &a); err != nil {
		return nil, err
	}
	msg := "All paths examined"
	for _, root := range a.Paths {
		if err := s.under(root); errors.Is(err, errLimit) {
			msg = "Limit of matches reached"
			break
		} else if err != nil {
			return nil, err
		}
	}
	if len(s.result.Warnings) > 0 {
		msg = "Not all paths examined, check warnings for details"
	}
	files, err := s.describe()
	return s.result.Set("files", files).Msg(msg).
		Set("matched", len(files)).Set("examined", s.examined).Set("skipped_paths", &s.skipped), err
}

func (s *search) under(root string) error {
	op := abi.Walk{Path: root, Follow: s.Follow, Depth: 1}
	if s.Recurse && s.Depth > 0 {
		op.Depth = s.Depth + 1 // The level below the last counts as examined.
	} else if s.Recurse {
		op.Depth = 0
	}
	listed := false
	err := walk(s.call, op, func(entries []abi.File) error {
		listed = true
		return s.examine(root, entries)
	})
	if err == nil || listed || module.Is(err, abi.CodeTooLarge) {
		return err
	}
	if file, statErr := s.call.Stat(root); statErr != nil || file.Type != abi.Directory {
		s.warn(root, "'"+root+"' is not a directory")
	} else {
		s.skip(root, err.Error())
	}
	return nil
}

// skip notes a folder that could not be listed.
func (s *search) skip(path, reason string) {
	s.skipped.Set(path, strings.Replace(reason, "permission denied", "Permission denied", 1))
}

// warn notes that one of paths was not searched in full.
func (s *search) warn(root, reason string) {
	s.skipped.Set(root, reason)
	s.result.Warn("%s was not searched in full: %s", root, reason)
}

func (s *search) examine(root string, entries []abi.File) error {
	var candidates []abi.File
	s.examined += len(entries)
	ordered := byFolder(entries)
	for _, entry := range ordered {
		if s.Recurse && s.Depth > 0 && strings.Count(below(root, entry.Path), "/") >= s.Depth {
			continue
		}
		if entry.Error != "" {
			s.skip(entry.Path, entry.Error)
		}
		if wanted, err := s.criteria.admit(entry); err != nil {
			return err
		} else if wanted {
			candidates = append(candidates, *entry)
		}
	}
	if s.Contains != nil && s.FileType == "file" {
		var err error
		if candidates, err = s.containing(root, candidates); err != nil {
			return err
		}
	}
	s.matches = append(s.matches, candidates...)
	if s.Limit != nil && len(s.matches) >= *s.Limit {
		s.matches = s.matches[:*s.Limit]
		// The search ends with the folder of its last match.
		last := filewrite.Folder(s.matches[*s.Limit-1].Path)
		for i := len(ordered) - 1; filewrite.Folder(ordered[i].Path) != last; i-- {
			s.examined--
		}
		return errLimit
	}
	return nil
}

// byFolder puts a walk's entries in the order of the search: a folder's files, then its folders, then what those hold.
func byFolder(entries []abi.File) []*abi.File {
	var groups [][]*abi.File // two for each folder: its files, and its folders
	folders := map[string]int{}
	for i := range entries {
		folder := filewrite.Folder(entries[i].Path)
		group, seen := folders[folder]
		if !seen {
			group, groups = len(groups), append(groups, nil, nil)
			folders[folder] = group
		}
		if entries[i].Type == abi.Directory {
			group++
		}
		groups[group] = append(groups[group], &entries[i])
	}
	return slices.Concat(groups...)
}

func (s *search) describe() ([]*module.Object, error) {
	b := s.call.Batch()
	files, sums := make([]*module.Object, len(s.matches)), map[int]*abi.Reply{}
	for i := range s.matches {
		file := &s.matches[i]
		files[i] = module.NewObject()
		describeInode(files[i], file)
		files[i].Set("gr_name", file.Group).Set("pw_name", file.User)
		if s.GetChecksum && file.Type == abi.Regular {
			sums[i] = b.Add(abi.Op{Stat: &abi.Stat{Path: file.Path, Checksum: s.Algorithm}})
		}
	}
	if err := b.Send(); err != nil {
		return nil, err
	}
	for i, sum := range sums {
		if sum.File.Checksum != "" {
			files[i].Set("checksum", sum.File.Checksum)
		}
	}
	return files, nil
}
