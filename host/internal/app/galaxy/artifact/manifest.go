// Package artifact knows the forms of a collection: its source with galaxy.yml, and its archive with MANIFEST.json and
// FILES.json. The manifest holds the checksum of the list of files, and that holds each file's.
package artifact

import (
	"archive/tar"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/playwarden/playwarden/host/internal/app/galaxy/archive"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/requirements"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/versions"
	"github.com/playwarden/playwarden/host/internal/base/bounded"
)

const (
	manifestName = "MANIFEST.json"
	filesName    = "FILES.json"
	sourceName   = "galaxy.yml"
)

// Info is what a collection says of itself.
type Info struct {
	Namespace     string            `json:"namespace"`
	Name          string            `json:"name"`
	Version       string            `json:"version"`
	Authors       any               `json:"authors"`
	Readme        any               `json:"readme"`
	Tags          any               `json:"tags"`
	Description   any               `json:"description"`
	License       any               `json:"license"`
	LicenseFile   any               `json:"license_file"`
	Dependencies  map[string]string `json:"dependencies"`
	Repository    any               `json:"repository"`
	Documentation any               `json:"documentation"`
	Homepage      any               `json:"homepage"`
	Issues        any               `json:"issues"`
}

// FullName returns namespace.name.
func (i Info) FullName() string { return i.Namespace + "." + i.Name }

// FileName returns the name of the collection's archive.
func (i Info) FileName() string { return i.Namespace + "-" + i.Name + "-" + i.Version + ".tar.gz" }

// check guards the paths that are made of the name and the version.
func (i Info) check() error {
	if !requirements.IsCollectionName(i.FullName()) {
		return fmt.Errorf("%q cannot be a collection's name: each half has only letters, digits and underscores", i.FullName())
	}
	if i.Version != versions.Any && !versions.Valid(i.Version) {
		return fmt.Errorf("the version %q of %s is not a semantic one, such as 1.0.0", i.Version, i.FullName())
	}
	return nil
}

// Manifest is MANIFEST.json.
type Manifest struct {
	Info   Info      `json:"collection_info"`
	Files  fileEntry `json:"file_manifest_file"`
	Format int       `json:"format"`
	// Sum is the file's SHA-256, which stands for the collection's whole content.
	Sum string `json:"-"`
}

type fileEntry struct {
	Name    string  `json:"name"`
	Type    string  `json:"ftype"`
	SumType *string `json:"chksum_type"`
	Sum     *string `json:"chksum_sha256"`
	Format  int     `json:"format"`
}

type fileList struct {
	Files  []fileEntry `json:"files"`
	Format int         `json:"format"`
}

func parseManifest(data []byte) (Manifest, error) {
	m := Manifest{Sum: archive.SumOf(data)}
	if err := json.Unmarshal(data, &m); err != nil {
		return m, fmt.Errorf("%s cannot be read: %w", manifestName, err)
	}
	return m, m.Info.check()
}

// Installed reads the manifest in a folder.
func Installed(dir string) (Manifest, error) {
	data, err := bounded.ReadFile(filepath.Join(dir, manifestName))
	if err != nil {
		return Manifest{}, err
	}
	return parseManifest(data)
}

// Inspect reads an archive's manifest.
func Inspect(file string) (Manifest, error) {
	data, err := member(file, manifestName)
	if err != nil {
		return Manifest{}, err
	}
	return parseManifest(data)
}

func member(file, name string) (data []byte, err error) {
	const limit = 256 << 20
	err = archive.Walk(file, func(entry *tar.Header, content io.Reader) (err error) {
		if entry.Name != name {
			return nil
		}
		if data, err = io.ReadAll(io.LimitReader(content, limit)); err != nil {
			return err
		}
		return fs.SkipAll
	})
	if err == nil && data == nil {
		err = fmt.Errorf(`the archive has no %s, so it was not made by "collection build"`, name)
	}
	return data, err
}

// Unpack fills a new folder with the files that an archive lists, and checks each against its checksum.
func Unpack(file, dir string, m Manifest) error {
	data, err := member(file, filesName)
	if err != nil {
		return err
	}
	var list fileList
	if err := json.Unmarshal(data, &list); err != nil {
		return fmt.Errorf("%s cannot be read: %w", filesName, err)
	}
	sums := map[string]*string{}
	for _, entry := range list.Files {
		if !filepath.IsLocal(entry.Name) {
			return fmt.Errorf("the archive's entry %q lies outside its folder", entry.Name)
		}
		sums[path.Clean(entry.Name)] = entry.Sum
	}
	sums[manifestName], sums[filesName] = &m.Sum, m.Files.Sum
	err = archive.Unpack(file, dir, func(entry *tar.Header) bool {
		_, listed := sums[entry.Name]
		entry.Mode = plainMode(fs.FileMode(entry.Mode))
		return listed
	})
	if err != nil {
		return err
	}
	for name, want := range sums {
		if want == nil || *want == "" {
			continue
		}
		got, err := archive.Sum(filepath.Join(dir, name))
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return fmt.Errorf("the archive lacks %q, which it lists", name)
		case err != nil:
			return err
		case got != *want:
			return fmt.Errorf("the archive's file %q does not have the checksum that the archive lists", name)
		}
	}
	return os.Chtimes(filepath.Join(dir, manifestName), time.Time{}, time.Now()) // See Edited.
}

// Edited returns a file of an installed collection that is missing or has changed, or "". To be quick, it takes those
// that are older than the manifest on trust.
func Edited(dir string) string {
	var list fileList
	manifest, err := os.Stat(filepath.Join(dir, manifestName))
	data, _ := bounded.ReadFile(filepath.Join(dir, filesName)) // Nothing is no JSON.
	if err != nil || json.Unmarshal(data, &list) != nil {
		return filesName
	}
	for _, entry := range list.Files {
		if entry.Sum == nil || *entry.Sum == "" {
			continue
		}
		file := filepath.Join(dir, entry.Name)
		if info, err := os.Stat(file); err == nil && info.ModTime().Add(clockTick).Before(manifest.ModTime()) {
			continue
		}
		if sum, err := archive.Sum(file); err != nil || sum != *entry.Sum {
			return entry.Name
		}
	}
	return ""
}

// clockTick is how far the times that the kernel gives files may lag behind the clock.
const clockTick = 20 * time.Millisecond

func plainMode(mode fs.FileMode) int64 {
	if mode&0o100 != 0 {
		return 0o755
	}
	return 0o644
}
