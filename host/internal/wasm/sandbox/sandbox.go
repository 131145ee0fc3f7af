// Package sandbox runs Wasm plugins within limits on memory, time and output.
//
//	file --rewrite and compile, or the disk cache--> executable
//	                                                          | initialise once
//	   Start <-- an idle machine, or a new one <-- snapshot <-+
//	   Close --> memory and globals go back to the snapshot; the machine is idle again
//
// A Program is one file, or an archive of pieces (cut.go).
// An Instance is one use of it, with fresh state. A machine is the wazero module that an
// instance runs on, which outlives it.
package sandbox

import (
	"cmp"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
)

// Limits bound what a plugin may use. A field that is zero has its default.
type Limits struct {
	// Memory is the most bytes of linear memory that an instance may have. The default is 512 MiB.
	Memory int
	// TotalMemory is how many bytes all instances together may grow by before modules wait for room. The default is a
	// quarter of the memory of the machine, or of its cgroup.
	TotalMemory int
	// Compute is how long one call may take, without the time that the engine spends on its requests. The default
	// is ten seconds. A call gets a tenth more for each MiB of input and replies that it is given, up to a GiB.
	Compute time.Duration
	// Output is the most bytes that one call may return. The default is 128 MiB.
	Output int
	// Print is the most bytes that one call may write to the terminal, and also to the log. The default is 16 MiB.
	// A call gets eight more bytes for each byte of the largest input or reply that it is given.
	Print int
}

const mebibyte = 1 << 20

// Options configure a Sandbox.
type Options struct {
	// CacheDir is where compiled code is kept between runs. Empty means the user's cache folder. If the folder
	// cannot be used, or others can write to it, each run compiles afresh.
	CacheDir string
	Limits   Limits
	Log      hclog.Logger
}

// Sandbox holds the programs of a run. It is safe for concurrent use.
type Sandbox struct {
	limits Limits
	log    hclog.Logger
	// cache is nil where there is no usable folder.
	cache      func() *cache
	cacheDir   string
	system     systemCache
	budget     *budget
	background background

	mu       sync.Mutex
	programs []*Program
}

// New returns a sandbox. It does no work until a program is used.
func New(o Options) *Sandbox {
	s := &Sandbox{log: o.Log, limits: Limits{
		Memory:  cmp.Or(o.Limits.Memory, 512*mebibyte),
		Compute: cmp.Or(o.Limits.Compute, 10*time.Second),
		Output:  cmp.Or(o.Limits.Output, 128*mebibyte),
		Print:   cmp.Or(o.Limits.Print, 16*mebibyte),
	}}
	if s.log == nil {
		s.log = hclog.NewNullLogger()
	}
	s.cacheDir, s.system = o.CacheDir, systemCache{dir: SystemCacheDir, top: "/"}
	s.budget = newBudget(o.Limits.TotalMemory)
	s.cache = sync.OnceValue(func() *cache {
		c, err := openCache(o.CacheDir)
		if err != nil {
			s.log.Info("compiled plugins will not be kept for the next run", "reason", err)
		}
		return c
	})
	return s
}

// Close frees what the programs hold. Instances that are still open stay usable until their own Close.
func (s *Sandbox) Close() {
	s.background.close()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.programs {
		p.close()
	}
	s.programs = nil
}
