package ops

import (
	"net"
	"net/netip"
	"os"
	"os/user"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/playwarden/playwarden/abi"
)

const getTermios, setTermios = unix.TIOCGETA, unix.TIOCSETA

func childAttributes(bool) *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func fragmentSize(st *unix.Statfs_t) int64 { return int64(st.Bsize) }

func inodeFlags(string) (flags, generation *uint32) { return nil, nil }

func setInodeFlags(path string, _ uint32) error { return pathError("chattr", path, syscall.ENOTSUP) }

func createUnnamed(string) *os.File { return nil }

func (c *batchRun) askDirectory(query accountQuery) account {
	findUser, findGroup := user.Lookup, user.LookupGroup
	if query.column == columnID {
		findUser, findGroup = user.LookupId, user.LookupGroupId
	}
	if query.database == "group" {
		if g, err := findGroup(query.key); err == nil {
			return account{g.Name, "", g.Gid}
		}
	} else if u, err := findUser(query.key); err == nil {
		return account{u.Username, "", u.Uid, u.Gid, u.Name, u.HomeDir, os.Getenv("SHELL")}
	}
	return nil
}

func (c *batchRun) namesOfHost(host string) []string {
	addresses, err := net.DefaultResolver.LookupHost(c.ctx, host)
	if err != nil {
		return nil
	}
	names, _ := net.DefaultResolver.LookupAddr(c.ctx, addresses[0])
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, ".")
	}
	return names
}

func (c *batchRun) addressesOf(host string) []string { return []string{host} }

func routeTo(netip.Addr) abi.Route { return abi.Route{} }
