// Package testtree makes, from a seed, a random tree of files and a random playbook of file tasks that work on it.
// Names come from a small pool, so that tasks meet each other's files, links and mistakes.
package testtree

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Options say what to make.
type Options struct {
	Seed  uint64
	Tasks int
	// Owners has numbers for users and groups. Only root can give files away, so others leave it empty.
	Owners []int
}

var (
	directoryNames = []string{"etc", "srv", "odd name"}
	fileNames      = []string{"a.conf", "b.conf", "é.txt", "link"}
	// Each mode leaves the owner all rights, so that any user can look at a tree and remove it.
	fileModes      = []string{"0600", "0640", "0644", "0755", "4755", "g+w", "o-r"}
	directoryModes = []string{"0700", "0750", "0755", "2775", "g+w"}
)

type generator struct {
	*rand.Rand
	Options
}

func newGenerator(o Options, stream uint64) generator {
	return generator{rand.New(rand.NewPCG(o.Seed, stream)), o}
}

func pick[T any](g generator, choices []T) T { return choices[g.IntN(len(choices))] }

func (g generator) directory() string {
	if g.IntN(3) == 0 {
		return pick(g, directoryNames) + "/" + pick(g, directoryNames)
	}
	return pick(g, directoryNames)
}

func (g generator) file() string {
	switch g.IntN(8) {
	case 0, 1:
		return pick(g, fileNames)
	case 2:
		return "link/" + pick(g, fileNames)
	}
	return g.directory() + "/" + pick(g, fileNames)
}

func (g generator) path() string {
	if g.IntN(3) == 0 {
		return g.directory()
	}
	return g.file()
}

func (g generator) line() string { return fmt.Sprintf("key%d=%d", g.IntN(3), g.IntN(3)) }

func (g generator) text() string {
	var text strings.Builder
	for range g.IntN(5) {
		text.WriteString(g.line() + "\n")
	}
	return text.String()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// WriteTree makes the directory root, with files, directories and links that never lead out of it.
func WriteTree(t testing.TB, root string, o Options) {
	t.Helper()
	g := newGenerator(o, 1)
	must(t, os.MkdirAll(root, 0o755))
	for range 3 {
		must(t, os.MkdirAll(filepath.Join(root, g.directory()), 0o755))
	}
	for range 12 {
		path := filepath.Join(root, g.file())
		// A path that is taken, or that has no directory, only makes the tree smaller.
		if filepath.Base(path) == "link" {
			_ = os.Symlink(filepath.Join(root, g.path()), path)
		} else {
			_ = os.WriteFile(path, []byte(g.text()), pick(g, []os.FileMode{0o600, 0o644, 0o755}))
		}
		if len(o.Owners) > 0 && g.IntN(2) == 0 {
			_ = os.Lchown(path, pick(g, o.Owners), pick(g, o.Owners))
		}
	}
}

// WritePlaybook writes a playbook for all hosts into dir, with the files that it needs, and returns its path. The
// variable root must name the tree. Some tasks fail, and the play ignores that.
func WritePlaybook(t testing.TB, dir string, o Options) string {
	t.Helper()
	g := newGenerator(o, 2)
	sources := map[string][]byte{
		"files/tree/a.conf": []byte(g.text()), "files/tree/srv/b.conf": []byte(g.text()), "files/binary": {0, 1, 2, 0xff},
		"files/archive.tar.gz": g.archive(t), "templates/conf.j2": []byte("host={{ inventory_hostname }}\n" + g.text()),
	}
	for name, content := range sources {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(dir, name), content, 0o644))
	}
	lines := make([]string, o.Tasks)
	for i := range lines {
		module, arguments := pick(g, taskKinds)(g)
		encoded, err := json.Marshal(arguments)
		must(t, err)
		lines[i] = fmt.Sprintf("    - {name: task %d, %s: %s}\n", i, module, encoded)
	}
	path := filepath.Join(dir, "site.yml")
	const play = "- hosts: all\n  gather_facts: false\n  ignore_errors: true\n  tasks:\n"
	must(t, os.WriteFile(path, []byte(play+strings.Join(lines, "")), 0o644))
	return path
}

func (g generator) archive(t testing.TB) []byte {
	t.Helper()
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressor)
	for _, header := range []*tar.Header{
		{Name: "etc/", Typeflag: tar.TypeDir, Mode: 0o755},
		{Name: "etc/a.conf", Typeflag: tar.TypeReg, Mode: 0o640},
		{Name: "etc/link", Typeflag: tar.TypeSymlink, Linkname: "a.conf", Mode: 0o777},
		{Name: "b.conf", Typeflag: tar.TypeReg, Mode: 0o755},
	} {
		var content string
		if header.Typeflag == tar.TypeReg {
			content = g.text()
		}
		header.Size, header.Uid, header.Gid = int64(len(content)), os.Getuid(), os.Getgid()
		must(t, archive.WriteHeader(header))
		_, err := archive.Write([]byte(content))
		must(t, err)
	}
	must(t, archive.Close())
	must(t, compressor.Close())
	return packed.Bytes()
}
