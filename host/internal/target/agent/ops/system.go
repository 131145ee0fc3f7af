package ops

import (
	"cmp"
	"net"
	"net/netip"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/playwarden/playwarden/abi"
)

func (c *batchRun) system(op *abi.System) (info *abi.SystemInfo, err error) {
	var names unix.Utsname
	if err := unix.Uname(&names); err != nil {
		return nil, os.NewSyscallError("uname", err)
	}
	text := unix.ByteSliceToString
	user := c.userByID(os.Getuid())
	info = &abi.SystemInfo{
		Name: text(names.Sysname[:]), Nodename: text(names.Nodename[:]), Release: text(names.Release[:]),
		Version: text(names.Version[:]), Machine: text(names.Machine[:]), CPUs: runtime.NumCPU(),
		UID: os.Getuid(), GID: os.Getgid(), EUID: os.Geteuid(), EGID: os.Getegid(),
		User: user.name(), Gecos: user.column(columnGecos), Home: user.column(columnHome), Shell: user.column(columnShell),
		Dir: c.workingDir(), Env: c.environment(nil),
	}
	if slices.ContainsFunc(c.Scopes, func(s Scope) bool { return len(s.Read) > 0 }) {
		info.Env = nil // It may hold secrets, which lie outside any path.
	}
	now := c.now()
	info.Time = now.UnixNano()
	info.ZoneName, info.Zone = now.Zone()
	info.DSTName = summerName(now)
	if op.FQDN {
		info.FQDN = c.fqdn(info.Nodename)
	}
	for _, text := range op.Routes {
		address, err := netip.ParseAddr(text)
		if err != nil {
			return nil, failure(abi.CodeFailed, "%q is not an IP address", text)
		}
		info.Routes = append(info.Routes, routeTo(address))
	}
	if op.Network {
		info.Interfaces, err = interfaces()
	}
	return info, err
}

func (c *batchRun) workingDir() string {
	dir, _ := unix.Getwd() // A folder that was deleted has no name.
	return cmp.Or(under(dir, c.Dir), dir)
}

// now reads the machine's time zone each time, since a task may have changed it.
func (c *batchRun) now() time.Time {
	now := time.Now()
	name, set := c.Env["TZ"]
	if !set {
		name, set = os.LookupEnv("TZ")
	}
	if set {
		if zone, err := time.LoadLocation(strings.TrimPrefix(name, ":")); err == nil {
			return now.In(zone)
		}
	} else if data, err := os.ReadFile("/etc/localtime"); err == nil {
		if zone, err := time.LoadLocationFromTZData("Local", data); err == nil {
			return now.In(zone)
		}
	}
	return now
}

// summerName returns the zone's name in whichever of January and July is further ahead.
func summerName(now time.Time) string {
	january, januaryOffset := time.Date(now.Year(), time.January, 1, 0, 0, 0, 0, now.Location()).Zone()
	july, julyOffset := time.Date(now.Year(), time.July, 1, 0, 0, 0, 0, now.Location()).Zone()
	if januaryOffset > julyOffset {
		return january
	}
	return july
}

// fqdn picks the first name with a dot among those of the host's address.
func (c *batchRun) fqdn(host string) string {
	names := c.namesOfHost(host)
	for _, name := range names {
		if strings.Contains(name, ".") {
			return name
		}
	}
	return append(names, host)[0]
}

func interfaces() ([]abi.Interface, error) {
	links, err := net.Interfaces()
	if err != nil {
		return nil, err
	}
	all := make([]abi.Interface, len(links))
	for i, link := range links {
		all[i] = abi.Interface{Name: link.Name, MAC: link.HardwareAddr.String(), MTU: link.MTU, Up: link.Flags&net.FlagUp != 0}
		addresses, err := link.Addrs()
		if err != nil {
			return nil, err
		}
		for _, address := range addresses {
			all[i].Addresses = append(all[i].Addresses, address.String())
		}
	}
	return all, nil
}

// spaceWithin is space with a time limit. Nothing can interrupt the system call, so one that hangs is left behind.
func spaceWithin(path string, limit time.Duration) (*abi.SpaceInfo, error) {
	if limit <= 0 {
		return space(path)
	}
	var (
		info *abi.SpaceInfo
		done = make(chan error, 1)
	)
	go func() {
		var err error
		info, err = space(path)
		done <- err
	}()
	select {
	case err := <-done:
		return info, err
	case <-time.After(limit):
		return nil, failure(abi.CodeTimeout, "the file system at %s did not answer in time", path)
	}
}

func space(path string) (*abi.SpaceInfo, error) {
	var st unix.Statfs_t
	if err := unix.Statfs(path, &st); err != nil {
		return nil, pathError("statfs", path, err)
	}
	return &abi.SpaceInfo{
		BlockSize: widen[int64](st.Bsize), FragmentSize: fragmentSize(&st), Blocks: st.Blocks, BlocksAvailable: st.Bavail,
		Inodes: st.Files, InodesAvailable: st.Ffree,
	}, nil
}
