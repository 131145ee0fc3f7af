package connector

import (
	"errors"
	"os"

	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/target/conn/option"
)

var (
	chrootPath        = option.New("ansible_host")
	chrootProgram     = option.New("ansible_chroot_exe ANSIBLE_CHROOT_EXE chroot_connection.exe")
	chrootShell       = option.New("ansible_executable")
	chrootNoRootCheck = option.New("ansible_chroot_disable_root_check ANSIBLE_CHROOT_DISABLE_ROOT_CHECK chroot_connection.disable_root_check")
)

func init() {
	register(&connector{name: "chroot", collection: "community.general", resolve: func(s *option.Source) Route {
		if os.Geteuid() != 0 && !s.Boolean(chrootNoRootCheck, false) {
			s.Fail(errors.New("the chroot connection needs root; if chroot works without, set ansible_chroot_disable_root_check"))
		}
		root := instanceName(s, chrootPath)
		args := []string{s.Text(chrootProgram, "chroot"), root, s.Text(chrootShell, config.Executable.Get(s.Config))}
		return Route{Endpoint: Endpoint{Host: root, User: "root", Timeout: defaultTimeout(s), Dialer: program{args: joinWords(args)}}}
	}})
}
