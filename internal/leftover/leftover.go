// Package leftover names the hidden files that wait beside a destination, and removes those of killed processes.
package leftover

import (
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// keepForeign is how long a file is left alone when nothing tells whether its maker lives.
const keepForeign = 24 * time.Hour

// machine stands for the place where this process's ids mean something. A disk may be shared with other machines
// and containers.
var machine = sync.OnceValue(func() string {
	host, _ := os.Hostname()
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // Both are Linux's alone.
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(host+string(boot)+namespace)))
})

const start = ".playwarden-"

var hidden = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\.playwarden-([0-9a-f]{8})-(\d+)-`) })

// Prefix begins the name of each hidden file of this process.
func Prefix() string { return fmt.Sprintf("%s%s-%d-", start, machine(), os.Getpid()) }

var cleared sync.Map

// Clear removes from a folder the hidden files whose makers have died. It looks at each folder once.
func Clear(dir string) {
	if _, done := cleared.LoadOrStore(dir, true); done {
		return
	}
	remove(dir, func(name string) bool {
		maker := hidden().FindStringSubmatch(name)
		if maker == nil {
			return false
		}
		if pid, _ := strconv.Atoi(maker[2]); maker[1] == machine() && errors.Is(unix.Kill(pid, 0), unix.ESRCH) {
			return true
		}
		var file unix.Stat_t
		return unix.Lstat(dir+"/"+name, &file) == nil && time.Since(time.Unix(file.Ctim.Unix())) > keepForeign
	})
}

// ClearAfter removes from a folder the hidden files of a process that is known to have died, given its Prefix.
func ClearAfter(prefix, dir string) {
	remove(dir, func(name string) bool { return strings.HasPrefix(name, prefix) })
}

// remove does what it can: a file that stays is only clutter.
func remove(dir string, abandoned func(name string) bool) {
	folder, err := os.OpenFile(dir, os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return
	}
	defer folder.Close()
	for err == nil {
		var names []string
		names, err = folder.Readdirnames(1024)
		for _, name := range names {
			if strings.HasPrefix(name, start) && abandoned(name) {
				_ = unix.Unlinkat(int(folder.Fd()), name, 0)
			}
		}
	}
}
