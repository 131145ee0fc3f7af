package sandbox

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tetratelabs/wazero/experimental"

	"github.com/playwarden/playwarden/host/internal/wasm/sandbox/wasmfile"
)

const (
	// What an entry holds.
	machineFolder = "machine"
	outlineFile   = "outline"
	sealFile      = "seal"

	draftPrefix = "draft-"
	// wholeFolder is where wazero leaves the machine code in a draft.
	wholeFolder = "whole"
	// An entry is removed after keepUnused without a run that needed it, and a draft after keepDraft.
	keepUnused = 30 * 24 * time.Hour
	keepDraft  = time.Hour
)

// cache is a folder of machine code. Whoever can write to it can run code as this user, so it must be private.
type cache struct {
	dir string
	// shared says that it is the system cache, which all users read.
	shared bool
	pruned sync.Once
}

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
	return &cache{dir: dir}, nil
}

func (c *cache) prune() {
	entries, _ := os.ReadDir(c.dir)
	for _, entry := range entries {
		keep := keepUnused
		if strings.HasPrefix(entry.Name(), draftPrefix) {
			keep = keepDraft
		} else if c.shared {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keep {
			_ = os.RemoveAll(filepath.Join(c.dir, entry.Name()))
		}
	}
}

// cacheEntry is the folder that holds one program.
//
// wazero decodes and validates a module before it looks for its machine code, which takes several times as long as
// loading that. So the entry files the real machine code under the name of the program's outline, and a later run
// shows wazero only the outline.
//
// An entry is made as a draft and renamed into place, so runs that race can at worst compile twice. wazero checks only
// part of what it reads back, so a seal covers all of it.
type cacheEntry struct {
	cache *cache
	dir   string
}

// entry tells builds apart whose machine code is of no use to each other, and which would else take turns at
// replacing one entry.
func (c *cache) entry(fileSum string) *cacheEntry {
	version, listed := wazeroBuild()
	key := sha256.Sum256(fmt.Appendln(nil, fileSum, wasmfile.Revision(), runtime.GOARCH, version, listed))
	return &cacheEntry{c, filepath.Join(c.dir, hex.EncodeToString(key[:]))}
}

func isEntryName(name string) bool {
	key, err := hex.DecodeString(name)
	return err == nil && len(key) == sha256.Size
}

// remove leaves what it cannot remove for the next fill to replace.
func (e *cacheEntry) remove() { _ = os.RemoveAll(e.dir) }

// empty is remove for an entry whose folders a runtime still writes to.
func (e *cacheEntry) empty() {
	for _, path := range filesUnder(e.dir) {
		_ = os.Remove(path)
	}
}

func (e *cacheEntry) markUsed() {
	if now := time.Now(); !e.cache.shared {
		_ = os.Chtimes(e.dir, now, now) // At worst, the entry is pruned too early.
	}
}

func (e *cacheEntry) load() (*executable, error) {
	if !wazeroIsTested() {
		return nil, errors.New("this version of wazero must be shown the whole program")
	}
	want, err := os.ReadFile(filepath.Join(e.dir, sealFile))
	if err != nil {
		return nil, err
	}
	if got, err := seal(e.dir); err != nil || !bytes.Equal(got, want) {
		return nil, errors.New("the entry is damaged")
	}
	outline, err := os.Open(filepath.Join(e.dir, outlineFile))
	if err != nil {
		return nil, err
	}
	defer outline.Close()
	var code wasmfile.Rewritten
	if err := gob.NewDecoder(outline).Decode(&code); err != nil {
		return nil, err
	}
	e.markUsed()

	// wazero finds nothing if the entry is from another processor or version, and must not compile the outline then.
	// Its workers don't start under a context that has ended.
	lookOnly, cancel := context.WithCancel(experimental.WithCompilationWorkers(context.Background(), 2))
	cancel()
	loaded, err := compile(lookOnly, filepath.Join(e.dir, machineFolder), &code, code.Outline)
	if errors.Is(err, context.Canceled) {
		return nil, errors.New("the entry is for another kind of processor")
	}
	return loaded, err
}

// fill compiles a program. If that works, the caller must call store, which completes the entry and waits for the disk.
func (e *cacheEntry) fill(ctx context.Context, code *wasmfile.Rewritten, binary []byte) (compiled *executable, store func() error, err error) {
	e.cache.pruned.Do(e.cache.prune)
	if !wazeroIsTested() {
		compiled, err = e.fillPlainly(ctx, code, binary)
		return compiled, func() error { return nil }, err
	}
	draft, err := os.MkdirTemp(e.cache.dir, draftPrefix)
	if err != nil {
		return nil, nil, err
	}
	if compiled, err = compile(ctx, filepath.Join(draft, wholeFolder), code, binary); err != nil {
		_ = os.RemoveAll(draft) // What stays is pruned.
		return nil, nil, err
	}
	return compiled, func() error { return e.store(ctx, draft, code) }, nil
}

func (e *cacheEntry) store(ctx context.Context, draft string, code *wasmfile.Rewritten) error {
	defer os.RemoveAll(draft)
	next := filepath.Join(draft, "next")
	if err := assemble(ctx, next, filepath.Join(draft, wholeFolder), code); err != nil {
		return err
	}
	if e.cache.shared {
		if err := publish(next); err != nil {
			return err
		}
	}
	_ = os.Rename(e.dir, filepath.Join(draft, "old")) // There is seldom an old one.
	return os.Rename(next, e.dir)
}

// fillPlainly leaves the entry to wazero, which finds its machine code there once it has validated the program.
func (e *cacheEntry) fillPlainly(ctx context.Context, code *wasmfile.Rewritten, binary []byte) (*executable, error) {
	compiled, err := compile(ctx, e.dir, code, binary)
	if err != nil && ctx.Err() == nil {
		e.remove() // It may be damaged, which wazero does not repair.
	}
	e.markUsed()
	return compiled, err
}

// assemble makes an entry in dir from the machine code that wazero has left in the folder whole.
func assemble(ctx context.Context, dir, whole string, code *wasmfile.Rewritten) error {
	if _, err := compile(ctx, filepath.Join(dir, machineFolder), code, code.Outline); err != nil {
		return err
	}
	from, to := filesUnder(whole), filesUnder(filepath.Join(dir, machineFolder))
	if len(from) != 1 || len(to) != 1 {
		return errors.New("wazero makes no machine code for this platform")
	}
	var outline bytes.Buffer
	err := errors.Join(
		os.Rename(from[0], to[0]),
		gob.NewEncoder(&outline).Encode(code),
		os.WriteFile(filepath.Join(dir, outlineFile), outline.Bytes(), 0o600),
	)
	if err != nil {
		return err
	}
	sum, err := seal(dir)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, sealFile), sum, 0o600)
}

// seal returns the checksums of an entry's files.
func seal(dir string) ([]byte, error) {
	var sums []byte
	for _, path := range append(filesUnder(filepath.Join(dir, machineFolder)), filepath.Join(dir, outlineFile)) {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
		length, err := io.Copy(sum, file)
		file.Close()
		if err != nil {
			return nil, err
		}
		sums = fmt.Appendf(sums, "%08x %d %s\n", sum.Sum32(), length, filepath.Base(path))
	}
	return sums, nil
}

func filesUnder(dir string) []string {
	var paths []string
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return nil // What cannot be listed is missing, and the seal shows that.
	})
	return paths
}
