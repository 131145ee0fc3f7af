// Package archive reads tar archives that nobody vouches for. Nothing in one can write or point outside its folder.
package archive

import (
	"archive/tar"
	"bufio"
	"compress/bzip2"
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// The most that an archive may unpack to.
const (
	MaxBytes   = 4 << 30
	maxEntries = 1_000_000
)

// Walk calls visit with each entry, under its clean name, until that returns an error or fs.SkipAll.
func Walk(file string, visit func(entry *tar.Header, content io.Reader) error) error {
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	plain, err := decompress(bufio.NewReaderSize(f, 64<<10))
	if err != nil {
		return unreadable(err)
	}
	entries, size := tar.NewReader(plain), int64(0)
	for count := 1; ; count++ {
		entry, err := entries.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, io.LimitReader(plain, 1<<20)) // Only at its end does gzip check its sum.
			return unreadable(err)
		} else if err != nil {
			return unreadable(err)
		}
		if size += min(entry.Size, MaxBytes+1); size > MaxBytes || count > maxEntries {
			return fmt.Errorf("the archive holds more than %d GiB or %d files", MaxBytes>>30, maxEntries)
		}
		if entry.Typeflag == tar.TypeXGlobalHeader {
			continue
		}
		if entry.Name = path.Clean(entry.Name); !filepath.IsLocal(entry.Name) {
			return fmt.Errorf("the archive's entry %q lies outside its folder", entry.Name)
		}
		if err := visit(entry, entries); errors.Is(err, fs.SkipAll) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func unreadable(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("this is not a whole tar archive, plain or packed with gzip or bzip2: %w", err)
}

func decompress(in *bufio.Reader) (io.Reader, error) {
	magic, _ := in.Peek(3) // What is shorter fails as a tar.
	switch {
	case strings.HasPrefix(string(magic), "\x1f\x8b"):
		return gzip.NewReader(in)
	case string(magic) == "BZh":
		return bzip2.NewReader(in), nil
	}
	return in, nil
}

// Unpack makes the folder dir, and fills it with the entries that keep accepts. That may change an entry's Name and Mode.
func Unpack(file, dir string, keep func(*tar.Header) bool) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	// Links are made last, so that no file is written through one.
	var links []*tar.Header
	written := map[string]string{}
	err = Walk(file, func(entry *tar.Header, content io.Reader) error {
		original := entry.Name
		if !keep(entry) {
			return nil
		}
		if err := root.MkdirAll(path.Dir(entry.Name), 0o755); err != nil {
			return err
		}
		switch entry.Typeflag {
		case tar.TypeDir:
			return root.MkdirAll(entry.Name, 0o755)
		case tar.TypeSymlink:
			links = append(links, entry)
		case tar.TypeLink:
			target, ok := written[path.Clean(entry.Linkname)]
			if !ok {
				return leadsOutside(entry)
			}
			return root.Link(target, entry.Name)
		case tar.TypeReg, tar.TypeGNUSparse:
			written[original] = entry.Name
			return writeFile(root, entry, content)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return makeLinks(root, links)
}

func writeFile(root *os.Root, entry *tar.Header, content io.Reader) error {
	f, err := root.OpenFile(entry.Name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, content)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = unreadable(err)
	}
	return errors.Join(err, f.Chmod(fs.FileMode(entry.Mode)&0o755), f.Close())
}

func makeLinks(root *os.Root, links []*tar.Header) error {
	for _, link := range links {
		if path.IsAbs(link.Linkname) || !filepath.IsLocal(path.Join(path.Dir(link.Name), link.Linkname)) {
			return leadsOutside(link)
		}
		if err := root.Symlink(link.Linkname, link.Name); err != nil {
			return err
		}
	}
	// A link that looks harmless can still lead out by way of another.
	for _, link := range links {
		if _, err := root.Stat(link.Name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return leadsOutside(link)
		}
	}
	return nil
}

func leadsOutside(link *tar.Header) error {
	return fmt.Errorf("the archive's link %q to %q does not end inside its folder", link.Name, link.Linkname)
}

// Sum returns a file's SHA-256, in hex.
func Sum(file string) (string, error) {
	f, err := os.Open(file)
	if err != nil {
		return "", err
	}
	defer f.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, f)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// SumOf returns the SHA-256 of some bytes, in hex.
func SumOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
