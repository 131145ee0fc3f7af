// Package forkserver keeps Python interpreters warm on a target, and forks one for each call of a program.
//
// A call must not be able to tell. So a server is only used for calls with the very command, environment and working
// folder that it was started with, and only until one of the files that it has read changes. Whenever a fork is not
// surely as good, the caller is told to start an interpreter of its own.
package forkserver

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	// maxServers bounds the idle servers. Tasks with different environments each need their own.
	maxServers = 4
	// maxIdle is how long a server holds its memory and its files without a call.
	maxIdle = 2 * time.Minute
)

// Call is one run of a Python program. The program defines three functions:
//
//	prepare(setup) -> state             in a new interpreter
//	warm_up(setup) -> (state, folder)   in a server, in its place; files under folder are not watched
//	main(state, input)                  in the process of the call
type Call struct {
	Program string `json:"program"`
	// Kind parts calls that cannot share what warm_up leaves behind.
	Kind  string `json:"kind"`
	Setup string `json:"setup"`
	// Input is never seen by a server, and so may hold secrets.
	Input string `json:"input"`
}

// Script returns the whole call, for a new interpreter to read on standard input.
func (c *Call) Script() []byte {
	// Go's quoting is Python's too. The data has lines of its own, which no traceback can point at.
	return fmt.Appendf(nil, "%s\nSETUP = %+q\nINPUT = %+q\nmain(prepare(SETUP), INPUT)\n", c.Program, c.Setup, c.Input)
}

// Command starts an interpreter that reads its program on standard input. Path is absolute.
type Command struct {
	Path      string
	Argv, Env []string
	Dir       string
}

// Pool holds the servers of one user on one machine. The zero Pool is ready, and is safe for concurrent use.
type Pool struct {
	mu sync.Mutex
	// servers has the most recently used last.
	servers []*server
	// refused holds the keys with which a new server could not serve.
	refused map[key]bool
}

// key is a digest of all that a server must share with a call.
type key [sha256.Size]byte

// Start forks for a call, and hands it the two outputs. If it returns nil, nothing of the call has run, and the caller
// must start the command itself.
func (p *Pool) Start(ctx context.Context, command Command, call *Call, stdout, stderr *os.File) *Process {
	k, ok := keyOf(command, call)
	if p == nil || !ok {
		return nil
	}
	s := p.take(k, command, call)
	if s == nil {
		return nil
	}
	process, err := s.fork(ctx, call, stdout, stderr)
	if err != nil {
		p.release(s, true)
		if ctx.Err() == nil && !s.served.Load() {
			p.refuse(k)
		}
		return nil
	}
	process.release = func(broken bool) { p.release(s, broken) }
	return process
}

// isPython reports whether a file is an interpreter itself, with a name such as python3.13t.
func isPython(file string) bool {
	name := strings.TrimRight(filepath.Base(file), "0123456789.dmt")
	return (name == "python" || name == "platform-python") && isELF(file)
}

// keyOf reports false for a command that may do something of its own at each start, as a wrapper or a shim does. It also
// does so on macOS, whose system libraries do not survive a fork.
func keyOf(command Command, call *Call) (k key, ok bool) {
	file, err := filepath.EvalSymlinks(command.Path)
	if runtime.GOOS != "linux" || err != nil || !isPython(file) {
		return k, false
	}
	// The server holds on to the folder, so another of the same name has another number.
	dir, err := os.Stat(filepath.Join(command.Dir, "."))
	if err != nil {
		return k, false
	}
	folder := dir.Sys().(*syscall.Stat_t)
	hostname, _ := os.Hostname() // Python remembers it. One that cannot be read cannot be remembered.
	return sha256.Sum256(fmt.Appendf(nil, "%q %q %d %d %q %q %s", command, file, folder.Dev, folder.Ino, hostname, call.Kind, call.Program)), true
}

func isELF(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var magic [4]byte
	_, err = file.ReadAt(magic[:], 0)
	return err == nil && string(magic[:]) == "\x7fELF"
}

// take returns a server that is up to date, or nil. The caller must release it.
func (p *Pool) take(k key, command Command, call *Call) *server {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.refused[k] {
		return nil
	}
	var s *server
	if i := slices.IndexFunc(p.servers, func(s *server) bool { return s.key == k }); i >= 0 {
		s = p.servers[i]
		if s.outdated() {
			p.retireLocked(s)
			s = nil
		} else {
			p.servers = slices.Delete(p.servers, i, i+1)
		}
	}
	if s == nil {
		var err error
		if s, err = startServer(k, command, call.Program); err != nil {
			return nil // The caller meets the same error, and reports it.
		}
		s.idle = time.AfterFunc(maxIdle, func() { p.retire(s) })
	}
	s.users++
	s.idle.Stop()
	if p.servers = append(p.servers, s); len(p.servers) > maxServers {
		p.retireLocked(p.servers[0])
	}
	return s
}

func (p *Pool) release(s *server, broken bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s.users--
	if broken || !slices.Contains(p.servers, s) {
		p.retireLocked(s)
	} else if s.users == 0 {
		s.idle.Reset(maxIdle)
	}
}

func (p *Pool) refuse(k key) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.refused == nil {
		p.refused = map[key]bool{}
	}
	p.refused[k] = true
}

func (p *Pool) retire(s *server) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.retireLocked(s)
}

// retireLocked gives a server no further calls. It ends with the last of those that it has.
func (p *Pool) retireLocked(s *server) {
	p.servers = slices.DeleteFunc(p.servers, func(other *server) bool { return other == s })
	if s.users == 0 {
		s.stop()
	}
}

// Dismiss ends the idle servers and waits for them. The others end with their calls. The pool stays usable.
func (p *Pool) Dismiss() {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.servers) > 0 {
		p.retireLocked(p.servers[0])
	}
}
