// Package lockfile reads and writes playwarden.lock, which pins plugins' files and records what each was granted.
package lockfile

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/opencontainers/go-digest"

	"github.com/playwarden/playwarden/host/internal/base/atomicfile"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/grant"
)

// Name is the lock file's usual name.
const Name = "playwarden.lock"

// The versions of the format. The second adds Entry.Digest and Entry.Key. A lock that uses neither is still written as
// the first, so that colleagues with an older Playwarden can go on reading it.
const (
	firstVersion = 1
	version      = 2
)

// Lock is a lock file's content.
type Lock struct {
	Version int     `json:"version"`
	Entries []Entry `json:"plugins"`

	path string
}

// Entry is one Wasm file. Its plugins share their code, so they share their grants too.
type Entry struct {
	// File is relative to the lock file's folder, if it lies under that.
	File string `json:"file"`
	// Source is the URL that the file came from, or else File.
	Source string `json:"source"`
	SHA256 string `json:"sha256"`
	// Digest pins the manifest of a source in a registry, whose tag may move.
	Digest string `json:"digest,omitempty"`
	// Key is the minisign public key that must have signed any other content for this file.
	Key string `json:"key,omitempty"`
	// Provides has "KIND NAME" for each name and alias of the plugins in the file. Entries of older versions lack
	// the aliases, and so are no consent to them.
	Provides []string  `json:"provides"`
	Grants   grant.Set `json:"grants"`
}

// Sum returns a file's hash as an entry holds it.
func Sum(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

// IsURL reports whether a source is not a path.
func IsURL(source string) bool { return strings.Contains(source, "://") }

// Read returns the lock at an absolute path. A missing file is an empty lock.
func Read(path string) (*Lock, error) {
	l := &Lock{Version: version, path: path}
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return l, nil
	} else if err != nil {
		return nil, diag.Errorf(diag.In(path), "cannot read the lock file: %w", errors.Unwrap(err))
	}
	if isPlanted(path) {
		return nil, diag.Errorf(diag.In(path), "this lock file belongs to another user, and anybody may write to its folder").
			WithHint("work in a folder of your own")
	}
	return l, l.decode(content)
}

// isPlanted reports whether a stranger could have left the file where it is, as in /tmp.
func isPlanted(path string) bool {
	file, err := os.Lstat(path)
	folder, folderErr := os.Stat(filepath.Dir(path))
	if err != nil || folderErr != nil {
		return true
	}
	owner := func(info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Uid) }
	return folder.Mode()&0o002 != 0 && owner(file) != os.Geteuid() && owner(file) != owner(folder)
}

func (l *Lock) decode(content []byte) error {
	pos := diag.Pos{File: &diag.File{Path: l.path, Text: string(content)}}
	var head struct{ Version int }
	err := json.Unmarshal(content, &head)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		pos.Line = int32(bytes.Count(content[:max(syntax.Offset-1, 0)], []byte("\n"))) + 1
	}
	switch {
	case err != nil:
	case head.Version > version:
		return diag.Errorf(pos, "the lock file has version %d, and this Playwarden reads up to version %d", head.Version, version).
			WithHint("upgrade Playwarden")
	case head.Version < 1:
		err = errors.New(`it has no "version"`)
	default:
		// A key that this version does not know might have narrowed a grant.
		decoder := json.NewDecoder(bytes.NewReader(content))
		decoder.DisallowUnknownFields()
		err = decoder.Decode(l)
	}
	for _, e := range l.Entries {
		if err == nil && e.Digest != "" && digest.Digest(e.Digest).Validate() != nil {
			err = fmt.Errorf(`the "digest" of %q is not of the form sha256:HEX`, e.File)
		}
		if sum, bad := hex.DecodeString(e.SHA256); err == nil && (e.File == "" || bad != nil || len(sum) != sha256.Size) {
			err = fmt.Errorf(`the entry for %q needs a "file" and a "sha256" of 64 hex digits`, e.File)
		}
	}
	if err != nil {
		return diag.Errorf(pos, "the lock file is damaged: %w", err).WithHint("restore it, or delete it and add the plugins again")
	}
	return nil
}

// Path returns where the lock file is.
func (l *Lock) Path() string { return l.path }

// Locate returns the absolute path of an entry's file.
func (l *Lock) Locate(e *Entry) string {
	if filepath.IsAbs(e.File) {
		return e.File
	}
	return filepath.Join(filepath.Dir(l.path), e.File)
}

// Relative returns an absolute path as an entry's File holds it.
func (l *Lock) Relative(path string) string {
	if rel, err := filepath.Rel(filepath.Dir(l.path), path); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return path
}

// At returns the entry for the file at an absolute path, or for the one that it leads to, or nil.
func (l *Lock) At(path string) *Entry {
	var linked *Entry
	for i := range l.Entries {
		e := &l.Entries[i]
		if l.Locate(e) == path {
			return e
		}
		if linked == nil && sameFile(l.Locate(e), path) {
			linked = e
		}
	}
	return linked
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, otherErr := os.Stat(b)
	return err == nil && otherErr == nil && os.SameFile(first, second)
}

// For returns the entry that decides about a file: the one for its place, whatever hash that has, or else one with its
// hash, or nil.
func (l *Lock) For(path, sum string) *Entry {
	if e := l.At(path); e != nil {
		return e
	}
	if i := slices.IndexFunc(l.Entries, func(e Entry) bool { return e.SHA256 == sum }); i >= 0 {
		return &l.Entries[i]
	}
	return nil
}

// Put adds an entry, in place of any for the same file.
func (l *Lock) Put(entry Entry) {
	path := l.Locate(&entry)
	l.Entries = slices.DeleteFunc(l.Entries, func(e Entry) bool { return l.Locate(&e) == path || sameFile(l.Locate(&e), path) })
	entry.Grants = append(grant.Set{}, entry.Grants...)
	l.Entries = append(l.Entries, entry)
	slices.SortFunc(l.Entries, func(a, b Entry) int { return strings.Compare(a.File, b.File) })
}

// Write stores the lock in one step.
func (l *Lock) Write() error {
	l.Version = firstVersion
	if slices.ContainsFunc(l.Entries, func(e Entry) bool { return e.Digest != "" || e.Key != "" }) {
		l.Version = version
	}
	var content bytes.Buffer
	encoder := json.NewEncoder(&content)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(l); err != nil {
		return err
	}
	return atomicfile.Write(l.path, content.Bytes(), 0o644)
}
