// Package layout reads and changes the folders of installed roles and collections, in ansible-galaxy's layout.
package layout

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/playwarden/playwarden/host/internal/app/galaxy/archive"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/lock"
	"github.com/playwarden/playwarden/host/internal/base/bounded"
)

const installInfo = "meta/.galaxy_install_info"

var metaFiles = []string{"meta/main.yml", "meta/main.yaml"}

// RoleRecord is what an installer left in a role's folder.
type RoleRecord struct {
	Date    string `yaml:"install_date"`
	Version string `yaml:"version"`
	// Pin is what Playwarden installed, and Files is RoleSum at that time. ansible-galaxy writes neither, and ignores both.
	Pin   *lock.Pin `yaml:"playwarden_pin,omitempty"`
	Files string    `yaml:"playwarden_files,omitempty"`
}

// ReadRole returns nil for a folder that no installer made.
func ReadRole(dir string) *RoleRecord {
	var record RoleRecord
	data, err := bounded.ReadFile(filepath.Join(dir, installInfo))
	if err != nil || yaml.Unmarshal(data, &record) != nil {
		return nil
	}
	return &record
}

// RecordRole notes in a role's new folder what it holds.
func RecordRole(dir string, pin lock.Pin) error {
	files, err := RoleSum(dir)
	if err != nil {
		return err
	}
	data, err := yaml.Marshal(RoleRecord{Date: time.Now().UTC().Format(time.ANSIC), Version: pin.Version, Pin: &pin, Files: files})
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	_ = root.Remove(installInfo) // The role may have brought one of its own, or a link.
	return root.WriteFile(installInfo, data, 0o644)
}

// IsRole reports whether a folder has a role's meta file.
func IsRole(dir string) bool {
	return slices.ContainsFunc(metaFiles, func(name string) bool { return Exists(filepath.Join(dir, name)) })
}

// Exists is also true of a link that leads nowhere.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// RoleSum returns the SHA-256 of a list of a role's files and links, each with its checksum or target.
func RoleSum(dir string) (string, error) {
	var list strings.Builder
	err := walkRole(dir, func(name string, entry fs.DirEntry) (err error) {
		var what string
		if entry.Type().IsRegular() {
			what, err = archive.Sum(filepath.Join(dir, name))
		} else {
			what, err = os.Readlink(filepath.Join(dir, name))
		}
		fmt.Fprintf(&list, "%s\x00%s\x00", name, what)
		return err
	})
	return archive.SumOf([]byte(list.String())), err
}

// walkRole visits the files and links that are the role's own, and not left there by a tool.
func walkRole(dir string, visit func(name string, entry fs.DirEntry) error) error {
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", ".hg", "__pycache__"}, entry.Name()):
			return fs.SkipDir
		case name == installInfo || entry.Name() == ".DS_Store" || !entry.Type().IsRegular() && entry.Type() != fs.ModeSymlink:
			return nil
		}
		return visit(name, entry)
	})
}

// UnpackRole fills a new folder with the role in an archive: the uppermost folder that has a meta file.
func UnpackRole(file, dir string) error {
	top, found := "", false
	err := archive.Walk(file, func(entry *tar.Header, _ io.Reader) error {
		for _, meta := range metaFiles {
			above, ok := strings.CutSuffix("/"+entry.Name, "/"+meta)
			if ok && (!found || len(above) < len(top)) {
				top, found = above, true
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if !found {
		return errors.New("it has no meta/main.yml, so it is no role")
	}
	return archive.Unpack(file, dir, func(entry *tar.Header) (inside bool) {
		entry.Name, inside = strings.CutPrefix("/"+entry.Name, top+"/")
		if entry.Mode |= 0o600; entry.Mode&0o100 == 0 {
			entry.Mode &^= 0o111
		}
		return inside && entry.Typeflag != tar.TypeDir
	})
}

// CopyRole fills a new folder with the role in another, leaving out what lies under skip.
func CopyRole(from, to, skip string) error {
	if !IsRole(from) {
		return errors.New("it has no meta/main.yml, so it is no role")
	}
	from, err := filepath.Abs(from)
	if err != nil {
		return err
	}
	return walkRole(from, func(name string, entry fs.DirEntry) error {
		source, target := filepath.Join(from, name), filepath.Join(to, name)
		if strings.HasPrefix(skip, from+"/") && strings.HasPrefix(source, skip+"/") {
			return nil
		}
		info, err := entry.Info()
		if err = errors.Join(err, os.MkdirAll(filepath.Join(to, path.Dir(name)), 0o755)); err != nil {
			return err
		}
		if link, err := os.Readlink(source); err == nil {
			return os.Symlink(link, target)
		}
		return copyFile(source, target, info.Mode().Perm()&0o755|0o600)
	})
}

func copyFile(from, to string, mode fs.FileMode) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}
