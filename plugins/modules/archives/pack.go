package main

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/attrs"
	"github.com/playwarden/playwarden/plugins/modules/shared/filewrite"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("community.general.archive", pack) }

type packArgs struct {
	filewrite.Args
	Paths        []string `json:"path"`
	Dest         string   `json:"dest"`
	Format       string   `json:"format"`
	ExcludePaths []string `json:"exclude_path"`
	Patterns     []string `json:"exclusion_patterns"`
	ForceArchive bool     `json:"force_archive"`
	Remove       bool     `json:"remove"`
}

// packing is one call of the module archive.
type packing struct {
	packArgs
	sources
	call   *module.Call
	result *module.Result
	setter *attrs.Setter
	// old is what is at Dest, with links followed.
	old *abi.File
}

func pack(c *module.Call, a packArgs) (*module.Result, error) {
	p := &packing{packArgs: a, call: c, result: module.NewResult()}
	if err := p.findSources(); err != nil {
		return nil, err
	}
	if err := p.findDest(); err != nil {
		return nil, err
	}
	state, err := p.update()
	if err != nil {
		return nil, err
	}
	changed, err := p.setter.Apply(cmp.Or(p.old.Real, p.Dest))
	if err != nil {
		return nil, err
	}
	r := p.result
	r.Changed = r.Changed || changed
	archived := []string{}
	for _, item := range p.items {
		if p.Format != "zip" || item.Type != abi.Directory {
			archived = append(archived, item.Path)
		}
	}
	r.Set("archived", archived).Set("dest", p.Dest).Set("dest_state", state).Set("arcroot", p.root).Set("missing", p.missing).
		Set("expanded_paths", p.expanded).Set("expanded_exclude_paths", p.excluded)
	return r, attrs.DescribePath(c, r, p.Dest)
}

func (p *packing) findDest() error {
	if p.Dest == "" && p.several {
		return errors.New("dest is required for a folder, a pattern or several paths, and with force_archive")
	}
	p.Dest = cmp.Or(p.Dest, p.paths[0]+"."+p.Format)
	b := p.call.Batch()
	p.setter = p.Setter(p.call, b)
	old := b.Add(abi.Op{Stat: &abi.Stat{Path: p.Dest, Follow: true, Resolve: true}})
	if err := b.Send(); err != nil {
		return err
	}
	p.old = old.File
	if p.old.Type != abi.Absent && p.old.Type != abi.Regular {
		return fmt.Errorf("dest must be a file, and %s is a %s", p.Dest, p.old.Type)
	}
	return p.checkRemoval()
}

// archiveName tells by its name whether a file that an earlier run made is an archive, or one compressed file.
func archiveName(name string) bool {
	return slices.ContainsFunc([]string{".tar", ".tar.gz", ".tar.bz2", ".tar.xz", ".tgz", ".tbz2", ".zip"}, func(suffix string) bool {
		return strings.HasSuffix(strings.ToLower(name), suffix)
	})
}

// update brings Dest up to date, and returns its dest_state.
func (p *packing) update() (state string, err error) {
	switch {
	case len(p.found) == 0 && p.old.Type == abi.Absent:
		return "absent", nil
	case len(p.found) == 0 && archiveName(p.Dest):
		return "archive", nil
	case len(p.found) == 0:
		return "compress", nil
	case p.call.Check:
		// Only packing would tell whether an archive differs.
		p.result.Changed = p.several || p.Remove || p.old.Type == abi.Absent
		return "absent", nil
	}
	if err := p.listItems(); err != nil {
		return "", err
	}
	if err := p.replaceDest(); err != nil {
		return "", err
	}
	if p.Remove {
		p.result.Changed, err = true, p.removeItems()
	}
	switch {
	case p.onlyCompresses():
		return "compress", err
	case len(p.missing) > 0:
		return "incomplete", err
	}
	return "archive", err
}

func (p *packing) onlyCompresses() bool { return !p.several && p.Format != "tar" && p.Format != "zip" }

// replaceDest packs into a private folder beside Dest, which stays as it is if that fails or gives the same.
func (p *packing) replaceDest() error {
	folder, err := p.call.Do(abi.Op{Temp: &abi.Temp{Dir: filewrite.Folder(p.old.Real), Prefix: ".playwarden-", Directory: true}})
	if err != nil {
		return fmt.Errorf("%s cannot be written: %w", p.Dest, err)
	}
	defer p.call.Do(abi.Op{Remove: &abi.Remove{Path: folder.Path, Recursive: true}}) //nolint:errcheck // Dest is right either way.
	draft := folder.Path + "/draft." + p.Format
	if err := p.build(draft); err != nil {
		return err
	}
	same, err := p.sameAsOld(draft)
	if same || err != nil {
		return err
	}
	op, err := p.Op(p.setter, p.old, abi.Write{Path: p.old.Real, From: draft})
	if err != nil {
		return err
	}
	p.result.Changed = true
	_, err = p.call.Do(op)
	return err
}

func (p *packing) sameAsOld(draft string) (bool, error) {
	if p.old.Type == abi.Absent {
		return false, nil
	}
	b := p.call.Batch()
	old := b.Add(abi.Op{Stat: &abi.Stat{Path: p.old.Real, Checksum: "sha1"}})
	made := b.Add(abi.Op{Stat: &abi.Stat{Path: draft, Checksum: "sha1"}})
	if err := b.Send(); err != nil {
		return false, err
	}
	if p.Format != "zip" || old.File.Checksum == made.File.Checksum {
		return old.File.Checksum == made.File.Checksum, nil
	}
	// As in Ansible, the members' times do not count in a zip file.
	before := p.zipContents(old.File)
	return before != nil && slices.Equal(before, p.zipContents(made.File)), nil
}

// zipContents returns each member's name and checksum, or nil if the file cannot be read.
func (p *packing) zipContents(file *abi.File) (contents []string) {
	reader, err := zip.NewReader(&archive{File: *file, call: p.call}, file.Size)
	if err != nil {
		return nil
	}
	for _, member := range reader.File {
		contents = append(contents, fmt.Sprint(member.Name, " ", member.CRC32))
	}
	slices.Sort(contents)
	return contents
}
