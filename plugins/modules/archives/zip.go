package main

import (
	"archive/zip"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/python/pyre"
	"github.com/playwarden/playwarden/internal/rawtext"
)

// zipFormat reads a zip file's directory by itself, so that the archive is uploaded only if it must be unpacked.
// That is left to unzip.
type zipFormat struct {
	*task
	files []*zip.File
	// index has each member's number in the whole archive, and found what was at the place of each of files.
	index map[*zip.File]int
	found []*abi.File
	// newer has the members that keep_newer leaves out.
	newer []string
}

func openZip(t *task) (*zipFormat, error) {
	reader, err := zip.NewReader(t.archive, t.archive.Size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, err
	}
	index := map[*zip.File]int{}
	for i, file := range reader.File {
		index[file] = i
	}
	return &zipFormat{task: t, index: index, files: slices.DeleteFunc(reader.File, func(file *zip.File) bool {
		matches := func(pattern string) bool { return pyre.Fnmatch(slashed(file), pattern) }
		return len(t.Include) > 0 && !slices.ContainsFunc(t.Include, matches) || slices.ContainsFunc(t.Exclude, matches)
	})}, nil
}

// The systems that a zip file may say it was made on.
const (
	madeOnDOS  = 0
	madeOnUnix = 3
)

// slashed returns a member's name as unzip reads it.
func slashed(file *zip.File) string {
	if file.CreatorVersion>>8 == madeOnDOS && !strings.Contains(file.Name, "/") {
		return rawtext.Escape(strings.ReplaceAll(file.Name, `\`, "/"))
	}
	return rawtext.Escape(file.Name)
}

func (f *zipFormat) name() string { return "ZipArchive" }

func (f *zipFormat) list() (members []member, err error) {
	flat := slices.Contains(f.ExtraOpts, "-j")
	if flat {
		f.files = slices.DeleteFunc(f.files, func(file *zip.File) bool { return strings.HasSuffix(slashed(file), "/") })
	}
	for _, file := range f.files {
		m := member{name: slashed(file), folder: strings.HasSuffix(slashed(file), "/")}
		if flat {
			m.name = path.Base(m.name)
		}
		members = append(members, m)
	}
	if len(members) == 0 {
		return nil, fmt.Errorf("there is nothing to unpack in %s", f.Src)
	}
	return members, nil
}

func (f *zipFormat) differences(members []member) (lines []string, err error) {
	b := f.call.Batch()
	found := make([]*abi.Reply, len(members))
	for i, m := range members {
		found[i] = b.Add(abi.Op{Stat: &abi.Stat{Path: f.path(m.place()), Follow: m.folder, Checksum: "crc32"}})
	}
	clock := &abi.Reply{System: &abi.SystemInfo{}}
	if f.KeepNewer {
		clock = b.Add(abi.Op{System: &abi.System{}})
	}
	if err := b.Send(); err != nil {
		return nil, err
	}
	for i, m := range members {
		file, old := f.files[i], found[i].File
		f.found = append(f.found, old)
		if f.isNewer(file, old, clock.System.Zone) {
			f.newer = append(f.newer, wildcards.Replace(rawtext.Escape(file.Name)))
		} else if how := f.difference(m, file, old); how != "" {
			lines = append(lines, m.name+": "+how)
		}
	}
	return lines, nil
}

// isNewer reports whether keep_newer leaves a member out.
func (f *zipFormat) isNewer(file *zip.File, old *abi.File, zone int) bool {
	return f.KeepNewer && old.Type == abi.Regular && old.Mtime/1e9 > modified(file, zone)
}

// modified returns a member's time in seconds. One without a zone is in the target's.
func modified(file *zip.File, zone int) int64 {
	if file.Modified.Location() == time.UTC {
		return file.Modified.Unix() - int64(zone)
	}
	return file.Modified.Unix()
}

func (f *zipFormat) difference(m member, file *zip.File, old *abi.File) string {
	kind, sum := abi.Regular, old.Checksum
	if m.folder {
		kind = abi.Directory
	} else if file.Mode()&fs.ModeSymlink != 0 {
		kind, sum = abi.Symlink, fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(old.Target)))
	}
	hasMode := file.CreatorVersion>>8 == madeOnUnix && file.ExternalAttrs>>16 != 0
	switch {
	case old.Type == abi.Absent:
		return "is new"
	case old.Type != kind:
		return "the type differs"
	case kind != abi.Directory && (uint64(old.Size) != file.UncompressedSize64 || sum != fmt.Sprintf("%08x", file.CRC32)):
		return "the content differs"
	case kind == abi.Regular && hasMode && !f.Mode.IsSet() && old.Mode&0o777 != uint32(file.Mode().Perm()):
		return "the mode differs"
	}
	return ""
}

// wildcards makes unzip take a name as it is.
var wildcards = strings.NewReplacer("*", `\*`, "?", `\?`, "[", `\[`, `\`, `\\`)

func (f *zipFormat) extract(members []member) error {
	predictable := f.isPredictable()
	if predictable {
		files := f.readMembers()
		if len(files) == len(f.index) {
			return f.writeMembers(members, files)
		}
	}
	archive, err := f.archive.argument()
	if err != nil {
		return err
	}
	argv := slices.Concat([]string{f.unzip, "-o"}, f.ExtraOpts, []string{wildcards.Replace(archive)}, patterns(f.Include))
	if excluded := slices.Concat(f.Exclude, f.newer); len(excluded) > 0 {
		argv = append(append(argv, "-x"), patterns(excluded)...)
	}
	return f.runExtraction(append(argv, "-d", plainPath(f.Dest)), members, predictable)
}

// patterns keeps unzip from taking one for an option.
func patterns(given []string) []string {
	safe := slices.Clone(given)
	for i, pattern := range safe {
		if strings.HasPrefix(pattern, "-") {
			safe[i] = `\` + pattern
		}
	}
	return safe
}
