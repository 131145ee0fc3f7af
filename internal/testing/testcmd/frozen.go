package testcmd

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// Thaw lays folders of testdata/frozen over dir, and unpacks their gzipped files.
func Thaw(dir string, folders ...string) error {
	for _, folder := range folders {
		if err := os.CopyFS(dir, os.DirFS(Path("testdata/frozen/"+folder))); err != nil {
			return err
		}
	}
	packed, err := filepath.Glob(filepath.Join(dir, "*.gz"))
	for _, path := range packed {
		if err := gunzip(path); err != nil {
			return err
		}
	}
	return err
}

func gunzip(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	reader, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	content, err := io.ReadAll(reader)
	if err != nil {
		return err
	}
	return os.WriteFile(strings.TrimSuffix(path, ".gz"), content, 0o600)
}
