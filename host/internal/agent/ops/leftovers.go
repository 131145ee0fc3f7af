package ops

import (
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// hiddenPrefix begins the hidden names that are made where this process's ids mean something. A disk may be shared
// with other machines and containers.
var hiddenPrefix = sync.OnceValue(func() string {
	host, _ := os.Hostname()
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // Both are Linux's alone.
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return fmt.Sprintf(".playwarden-%08x-", crc32.ChecksumIEEE([]byte(host+string(boot)+namespace)))
})

// beside returns a hidden, random name in the same folder as path. The name tells which process made it.
func beside(path string) string {
	dir, _ := filepath.Split(path)
	return dir + hiddenPrefix() + strconv.Itoa(os.Getpid()) + "-" + randomText()
}

var cleared sync.Map

// clearLeftovers removes the hidden files that killed processes left beside path. It looks at each folder once.
func clearLeftovers(path string) {
	dir, _ := filepath.Split(path)
	if _, done := cleared.LoadOrStore(dir, true); done {
		return
	}
	names, _ := list(dir + ".") // A folder that cannot be listed keeps them.
	for _, name := range names {
		rest, ours := strings.CutPrefix(name, hiddenPrefix())
		maker, _, _ := strings.Cut(rest, "-")
		if pid, err := strconv.Atoi(maker); ours && err == nil && errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
			_ = syscall.Unlink(dir + name)
		}
	}
}
