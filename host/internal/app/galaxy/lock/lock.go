// Package lock reads and writes requirements.lock, which says exactly what a requirements file resolved to.
package lock

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/playwarden/playwarden/host/internal/app/galaxy/requirements"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/versions"
	"github.com/playwarden/playwarden/host/internal/base/atomicfile"
	"github.com/playwarden/playwarden/host/internal/base/bounded"
	"github.com/playwarden/playwarden/host/internal/base/diag"
)

const (
	version = 1
	heading = "# Written by \"playwarden galaxy\". Commit it; \"playwarden galaxy update\" moves it on.\n"
)

// Pin is one role or collection.
type Pin struct {
	Name string            `yaml:"name"`
	Kind requirements.Kind `yaml:"type"`
	// Requirement is the Key of what was asked for. It is empty for a server's collection that only others need.
	Requirement string `yaml:"requirement,omitempty"`
	Version     string `yaml:"version,omitempty"`
	Server      string `yaml:"server,omitempty"`
	Commit      string `yaml:"commit,omitempty"`
	// SHA256 is the archive's.
	SHA256 string `yaml:"sha256,omitempty"`
	// Content tells whether a folder holds this very thing: it is the SHA-256 of a collection's MANIFEST.json, or of a
	// list of a role's files.
	Content      string            `yaml:"content,omitempty"`
	Dependencies map[string]string `yaml:"dependencies,omitempty"`
}

// File is a lock file's content.
type File struct {
	Version     int   `yaml:"version"`
	Roles       []Pin `yaml:"roles,omitempty"`
	Collections []Pin `yaml:"collections,omitempty"`
}

// PathFor returns the lock file of a requirements file.
func PathFor(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) + ".lock" }

// Read returns an empty File if there is none.
func Read(path string) (File, error) {
	data, err := bounded.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return File{}, nil
	} else if err != nil {
		return File{}, err
	}
	var f File
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	err = decoder.Decode(&f)
	if f.Version > version {
		return f, diag.Errorf(diag.In(path), "the lock file has version %d, and this Playwarden knows %d", f.Version, version).WithHint("upgrade Playwarden")
	}
	if err = cmp.Or(err, f.check()); err != nil {
		return f, diag.Errorf(diag.In(path), "this is not a valid lock file: %w", err).
			WithHint("restore it, or delete it to resolve everything afresh")
	}
	return f, nil
}

func (f File) check() error {
	if f.Version != version {
		return errors.New("it states no version")
	}
	for _, pin := range slices.Concat(f.Roles, f.Collections) {
		if pin.Kind != requirements.Folder && (pin.Content == "" || pin.SHA256 == "" && pin.Commit == "") {
			return fmt.Errorf("%q lacks a checksum or a commit", pin.Name)
		}
	}
	for _, pin := range f.Collections {
		if !requirements.IsCollectionName(pin.Name) || pin.Version != versions.Any && !versions.Valid(pin.Version) {
			return fmt.Errorf("%q %q is not a collection's name and version", pin.Name, pin.Version)
		}
	}
	return nil
}

// Write replaces the file in one step.
func (f File) Write(path string) error {
	byName := func(a, b Pin) int { return strings.Compare(a.Name, b.Name) }
	sorted := File{version, slices.SortedFunc(slices.Values(f.Roles), byName), slices.SortedFunc(slices.Values(f.Collections), byName)}
	text := bytes.NewBufferString(heading)
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(sorted), encoder.Close()); err != nil {
		return err
	}
	return atomicfile.Write(path, text.Bytes(), 0o644)
}

// Find returns the pin with a name, or nil.
func Find(pins []Pin, name string) *Pin {
	if i := slices.IndexFunc(pins, func(p Pin) bool { return p.Name == name }); i >= 0 {
		return &pins[i]
	}
	return nil
}

// Differences names what only one file has, or the two have differently.
func Differences(a, b File) []string {
	var names []string
	for _, pair := range [][2][]Pin{{a.Roles, b.Roles}, {a.Collections, b.Collections}} {
		for _, pin := range slices.Concat(pair[0], pair[1]) {
			if !same(Find(pair[0], pin.Name), Find(pair[1], pin.Name)) {
				names = append(names, pin.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func same(a, b *Pin) bool {
	if a == nil || b == nil {
		return false
	}
	x, y := *a, *b
	if len(x.Dependencies)+len(y.Dependencies) == 0 {
		x.Dependencies, y.Dependencies = nil, nil
	}
	return reflect.DeepEqual(x, y)
}
