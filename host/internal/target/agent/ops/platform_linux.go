package ops

import (
	"net"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// getVersion is FS_IOC_GETVERSION: FS_IOC_GETFLAGS with 'v' in place of 'f'.
const getVersion = unix.FS_IOC_GETFLAGS&^0xff00 | 'v'<<8

const getTermios, setTermios = unix.TCGETS, unix.TCSETS

// childAttributes gives a program a session, and so a process group, of its own. Unless it is to outlive this
// process, it is asked to end when this process is killed.
func childAttributes(outlives bool) *syscall.SysProcAttr {
	if outlives {
		return &syscall.SysProcAttr{Setsid: true}
	}
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGTERM}
}

func fragmentSize(st *unix.Statfs_t) int64 { return widen[int64](st.Frsize) }

// inodeFlags returns nil for what the file system does not keep.
func inodeFlags(path string) (flags, generation *uint32) {
	file, err := Open("", path)
	if err != nil {
		return nil, nil
	}
	defer file.Close()
	if n, err := unix.IoctlGetUint32(int(file.Fd()), unix.FS_IOC_GETFLAGS); err == nil {
		flags = &n
	}
	if n, err := unix.IoctlGetInt(int(file.Fd()), getVersion); err == nil {
		generation = new(uint32(n))
	}
	return flags, generation
}

func setInodeFlags(path string, flags uint32) error {
	file, err := Open("", path)
	if err != nil {
		return err
	}
	defer file.Close()
	return pathError("chattr", path, unix.IoctlSetPointerInt(int(file.Fd()), unix.FS_IOC_SETFLAGS, int(flags)))
}

// createUnnamed makes a file in dir that vanishes with this process unless it is given a name. It returns nil where
// that cannot be done. The file's Name is a path that leads to it.
func createUnnamed(dir string) *os.File {
	fd, err := unix.Open(dir, unix.O_TMPFILE|unix.O_RDWR|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return nil
	}
	file := os.NewFile(uintptr(fd), "/proc/self/fd/"+strconv.Itoa(fd))
	if _, err := os.Stat(file.Name()); err != nil {
		file.Close()
		return nil
	}
	return file
}

// getent asks the C library's name services, which a static program cannot load.
func (c *batchRun) getent(database, key string) string {
	line, _, _ := strings.Cut(c.getentLines(database, key), "\n")
	return line
}

func (c *batchRun) getentLines(database, key string) string {
	const patience = 30 * time.Second
	p := program{Argv: []string{"getent", database, key}, Env: environment{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}, Timeout: patience}
	exit, err := p.run(c.ctx)
	if err != nil || exit.Code != 0 {
		return ""
	}
	return string(exit.Stdout)
}

func (c *batchRun) askDirectory(query accountQuery) account {
	if line := c.getent(query.database, query.key); line != "" {
		return strings.Split(line, ":")
	}
	return nil
}

func (c *batchRun) namesOfHost(host string) []string {
	nsswitch, _ := os.ReadFile("/etc/nsswitch.conf") // Without either file, getent decides.
	hosts, _ := os.ReadFile("/etc/hosts")
	if names := listedNames(string(nsswitch), string(hosts), host); names != nil {
		return names
	}
	forward := strings.Fields(c.getent("ahosts", host))
	if len(forward) == 0 {
		return nil
	}
	reverse := strings.Fields(c.getent("hosts", forward[0]))
	return reverse[min(1, len(reverse)):]
}

// addressesOf asks the C library, which knows every name service, and unlike Go's resolver sees at once what an
// earlier task wrote to /etc/hosts. It returns the host itself to leave the look-up to Go.
func (c *batchRun) addressesOf(host string) (addresses []string) {
	if net.ParseIP(host) == nil && host != "localhost" && host != "" && host[0] != '-' {
		for line := range strings.Lines(c.getentLines("ahosts", host)) {
			if fields := strings.Fields(line); len(fields) > 1 && fields[1] == "STREAM" {
				addresses = append(addresses, fields[0])
			}
		}
	}
	if len(addresses) == 0 {
		return []string{host}
	}
	return addresses
}
