package artifact

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/playwarden/playwarden/host/internal/app/galaxy/archive"
	"github.com/playwarden/playwarden/host/internal/base/diag"
)

// What no archive holds: these paths, and folders with these names at any depth.
var (
	ignoredPaths   = []string{manifestName, filesName, sourceName, "galaxy.yaml", ".git", "*.pyc", "*.retry", "tests/output"}
	ignoredFolders = []string{"CVS", ".bzr", ".hg", ".git", ".svn", "__pycache__", ".tox"}
)

// Build is a source's files, listed and summed. The same files always give the same manifest.
type Build struct {
	Dir      string
	Manifest Manifest

	manifestJSON, filesJSON []byte
	list                    fileList
	headers                 []*tar.Header
	// inside refuses links to files elsewhere, whose content would otherwise be copied in.
	inside bool
	warn   diag.Warn
}

// Plan lists what the source's archive will hold, leaving out the folder skip. Only the user's own source may link
// to files outside itself.
func (s *Source) Plan(own bool, skip string, warn diag.Warn) (*Build, error) {
	if s.directives.Known() {
		return nil, diag.Errorf(s.directives, "the key manifest is not supported").WithHint("leave files out with build_ignore")
	}
	dir, err := realPath(s.Dir)
	if err != nil {
		return nil, err
	}
	ignored, err := matcher(slices.Concat(ignoredPaths, s.ignore, []string{s.Info.Namespace + "-" + s.Info.Name + "-*.tar.gz"}))
	if err != nil {
		return nil, diag.Errorf(diag.In(filepath.Join(s.Dir, sourceName)), "build_ignore has a pattern that is not valid: %w", err)
	}
	skip, _ = realPath(skip) // What does not exist needs no skipping.
	b := &Build{Dir: dir, inside: !own, warn: warn, list: fileList{Files: []fileEntry{newEntry(".", "")}, Format: 1}}
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir() && (ignored.MatchString(name) || slices.Contains(ignoredFolders, entry.Name()) || filepath.Join(dir, name) == skip):
			return fs.SkipDir
		case ignored.MatchString(name):
			return nil
		}
		return b.add(name, entry.Type()&fs.ModeSymlink != 0)
	})
	if err != nil {
		return nil, err
	}
	b.filesJSON = encode(b.list)
	b.Manifest = Manifest{Info: s.Info, Files: newEntry(filesName, archive.SumOf(b.filesJSON)), Format: 1}
	b.manifestJSON = encode(b.Manifest)
	b.Manifest.Sum = archive.SumOf(b.manifestJSON)
	return b, nil
}

func realPath(name string) (string, error) {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// matcher compiles shell patterns in which a star also matches slashes.
func matcher(patterns []string) (*regexp.Regexp, error) {
	token := regexp.MustCompile(`(?s)\[!?.[^\]]*\]|.`)
	var choices []string
	for _, pattern := range patterns {
		choices = append(choices, token.ReplaceAllStringFunc(pattern, func(part string) string {
			switch {
			case part == "*":
				return ".*"
			case part == "?":
				return "."
			case len(part) > 2 && part[0] == '[':
				return strings.NewReplacer("[!", "[^", `\`, `\\`, "^", `\^`).Replace(part)
			}
			return regexp.QuoteMeta(part)
		}))
	}
	return regexp.Compile(`(?s)^(?:` + strings.Join(choices, "|") + `)$`)
}

func newEntry(name, sum string) fileEntry {
	if sum == "" {
		return fileEntry{Name: name, Type: "dir", Format: 1}
	}
	return fileEntry{Name: name, Type: "file", SumType: new("sha256"), Sum: &sum, Format: 1}
}

func encode(v any) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	_ = encoder.Encode(v) // It holds only what JSON can.
	return bytes.TrimSpace(text.Bytes())
}

func (b *Build) add(name string, isLink bool) error {
	full := filepath.Join(b.Dir, name)
	info, err := os.Stat(full)
	if err != nil {
		return err
	}
	header := &tar.Header{Name: name, Typeflag: tar.TypeReg, Mode: plainMode(info.Mode()), Size: info.Size(), ModTime: info.ModTime().Truncate(time.Second)}
	if info.IsDir() {
		header.Typeflag, header.Size = tar.TypeDir, 0
	} else if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is neither a file nor a folder", full)
	}
	if isLink {
		target, err := filepath.EvalSymlinks(full)
		if err != nil {
			return err
		}
		switch within, _ := filepath.Rel(b.Dir, target); { // Both are absolute.
		case filepath.IsLocal(within):
			header.Typeflag, header.Size = tar.TypeSymlink, 0
			header.Linkname, _ = filepath.Rel(path.Dir(name), within)
		case info.IsDir():
			b.warn.At(diag.Pos{}, "%s is left out, because it is a link to a folder outside the collection", name)
			return nil
		case b.inside && !inSameRepository(b.Dir, target):
			return fmt.Errorf("%s is a link to a file outside the repository", name)
		}
	}
	var sum string
	if !info.IsDir() {
		if sum, err = archive.Sum(full); err != nil {
			return err
		}
	}
	b.headers, b.list.Files = append(b.headers, header), append(b.list.Files, newEntry(name, sum))
	return nil
}

// inSameRepository lets a collection in a subfolder link to such as the licence at the top of its checkout.
func inSameRepository(dir, target string) bool {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return strings.HasPrefix(target, dir+"/") && !strings.HasPrefix(target, dir+"/.git/")
		}
	}
	return false
}

// Pack writes the archive.
func (b *Build) Pack(w io.Writer) error {
	packed := gzip.NewWriter(w)
	out := tar.NewWriter(packed)
	for i, data := range [][]byte{b.manifestJSON, b.filesJSON} {
		header := &tar.Header{Name: []string{manifestName, filesName}[i], Mode: 0o644, Size: int64(len(data)), ModTime: time.Now().Truncate(time.Second)}
		if err := out.WriteHeader(header); err != nil {
			return err
		}
		if _, err := out.Write(data); err != nil {
			return err
		}
	}
	for _, header := range b.headers {
		if err := b.packEntry(out, header); err != nil {
			return fmt.Errorf("%s: %w", header.Name, err)
		}
	}
	return errors.Join(out.Close(), packed.Close())
}

func (b *Build) packEntry(out *tar.Writer, header *tar.Header) error {
	if err := out.WriteHeader(header); err != nil || header.Typeflag != tar.TypeReg {
		return err
	}
	f, err := os.Open(filepath.Join(b.Dir, header.Name))
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = io.Copy(out, f)
	return err
}
