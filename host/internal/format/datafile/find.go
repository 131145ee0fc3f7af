package datafile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/playwarden/playwarden/host/internal/base/homedir"
)

// VarsFiles returns the files that hold the variables called name in dir. The first of name with each extension that
// exists counts: a file, or a folder with all its files in order. The extensions default to none, .yml, .yaml and .json.
func VarsFiles(dir, name string, extensions ...string) ([]string, error) {
	if len(extensions) == 0 {
		extensions = []string{"", ".yml", ".yaml", ".json"}
	}
	for _, extension := range extensions {
		path := filepath.Join(dir, name+extension)
		info, err := os.Stat(path)
		switch {
		case absent(err):
			continue
		case err != nil:
			return nil, unreadable(path, err)
		case info.IsDir():
			return folderFiles(path, extensions)
		}
		return []string{path}, nil
	}
	return nil, nil
}

func absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ENAMETOOLONG)
}

// folderFiles leaves out hidden files, editors' backups and files with other extensions.
func folderFiles(dir string, extensions []string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, unreadable(dir, err)
	}
	var files []string
	for _, entry := range entries {
		path, extension := filepath.Join(dir, entry.Name()), filepath.Ext(entry.Name())
		if strings.HasPrefix(entry.Name(), ".") || strings.HasSuffix(path, "~") || extension != "" && !slices.Contains(extensions, extension) {
			continue
		}
		switch info, err := os.Stat(path); {
		case absent(err):
		case err != nil:
			return nil, unreadable(path, err)
		case info.Mode().IsRegular():
			files = append(files, path)
		case info.IsDir() && extension == "":
			inner, err := folderFiles(path, extensions)
			if err != nil {
				return nil, err
			}
			files = append(files, inner...)
		}
	}
	return files, nil
}

// Find looks for name in each folder of the search path: first under folder (files, templates or vars), and then
// directly. It returns "" if nothing is there, and in any case the paths that it tried.
func Find(searchPath []string, folder, name string) (path string, tried []string) {
	if name == "" {
		return "", nil
	}
	for _, candidate := range candidates(searchPath, folder, homedir.Expand(name)) {
		if slices.Contains(tried, candidate) {
			continue
		}
		tried = append(tried, candidate)
		if info, err := os.Stat(candidate); err == nil {
			return tidy(candidate, info), tried
		}
	}
	return "", tried
}

// candidates are joined without cleaning, because ".." after a link leads to the parent of the link's target.
func candidates(searchPath []string, folder, name string) []string {
	if filepath.IsAbs(name) {
		return []string{name}
	}
	first, _, _ := strings.Cut(name, "/")
	var paths []string
	for _, dir := range searchPath {
		if folder != "" && first != folder {
			paths = append(paths, filepath.Join(dir, folder)+"/"+name)
		}
		paths = append(paths, filepath.Clean(dir)+"/"+name)
	}
	return paths
}

// tidy returns a clean path to the same file.
func tidy(path string, info fs.FileInfo) string {
	clean := filepath.Clean(path)
	if clean == path {
		return path
	}
	if other, err := os.Stat(clean); err == nil && os.SameFile(info, other) {
		return clean
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
