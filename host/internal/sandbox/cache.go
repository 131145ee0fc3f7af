package sandbox

import (
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/tetratelabs/wazero"
)

const (
	sealSuffix = ".sum"
	// An entry is removed after keepUnused without a run that needed it.
	keepUnused = 30 * 24 * time.Hour
	// abandoned is the age at which a half-written file has no writer any more.
	abandoned = time.Hour
)

var checksumTable = crc32.MakeTable(crc32.Castagnoli)

// cache is a folder of machine code. Whoever can write to it can run code as this user, so it must be private.
type cache struct{ dir string }

func openCache(base string) (*cache, error) {
	if base == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return nil, err
		}
		base = filepath.Join(user, "playwarden")
	}
	dir, err := makePrivate(filepath.Join(base, "compiled-"+strconv.Itoa(os.Geteuid())))
	if err != nil {
		return nil, err
	}
	return &cache{dir}, nil
}

// cacheEntry is the folder in which wazero keeps one program, under a digest of its own.
//
// wazero writes its files atomically, but checks only part of what it reads back. So each gets a seal beside it, and
// one that does not match its seal is deleted before wazero looks. Runs that race can at worst compile twice.
type cacheEntry struct {
	cache *cache
	dir   string
	// sound holds the files that matched their seals.
	sound map[string]bool
}

func (c *cache) entry(code []byte) *cacheEntry {
	name := fmt.Sprintf("%08x-%d", crc32.Checksum(code, checksumTable), len(code))
	return &cacheEntry{cache: c, dir: filepath.Join(c.dir, name), sound: map[string]bool{}}
}

func (e *cacheEntry) open() (wazero.CompilationCache, error) {
	for _, path := range e.files() {
		want, _ := os.ReadFile(path + sealSuffix)
		if got, err := checksum(path); err == nil && got == string(want) {
			e.sound[path] = true
		} else if err := os.RemoveAll(path); err != nil {
			return nil, err
		}
	}
	now := time.Now()
	_ = os.Chtimes(e.dir, now, now) // A new entry has no folder yet.
	return wazero.NewCompilationCacheWithDir(e.dir)
}

// files lists the entry's finished files, and removes abandoned ones.
func (e *cacheEntry) files() []string {
	var paths []string
	versions, _ := os.ReadDir(e.dir)
	for _, version := range versions {
		names, _ := os.ReadDir(filepath.Join(e.dir, version.Name()))
		for _, name := range names {
			path := filepath.Join(e.dir, version.Name(), name.Name())
			switch {
			case strings.HasSuffix(path, ".tmp"):
				removeIfOlder(path, abandoned)
			case !strings.HasSuffix(path, sealSuffix):
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// seal vouches for the files that have appeared since open. A file that stays without a seal is compiled again.
func (e *cacheEntry) seal() {
	for _, path := range e.files() {
		if e.sound[path] {
			continue
		}
		if sum, err := checksum(path); err == nil {
			_ = os.WriteFile(path+sealSuffix, []byte(sum), 0o600)
		}
		e.cache.prune()
	}
}

func (e *cacheEntry) remove() { _ = os.RemoveAll(e.dir) }

func (c *cache) prune() {
	entries, _ := os.ReadDir(c.dir)
	for _, entry := range entries {
		removeIfOlder(filepath.Join(c.dir, entry.Name()), keepUnused)
	}
}

func removeIfOlder(path string, age time.Duration) {
	if info, err := os.Lstat(path); err == nil && time.Since(info.ModTime()) > age {
		_ = os.RemoveAll(path)
	}
}

func checksum(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := crc32.New(checksumTable)
	length, err := io.Copy(sum, file)
	return fmt.Sprintf("%08x %d\n", sum.Sum32(), length), err
}
