package sshdial

import (
	"net"

	"golang.org/x/sys/unix"
)

// quickAck returns a function that has the kernel acknowledge at once what has arrived. Until a command runs, sshd
// holds each small packet back until the one before is acknowledged, and the kernel would wait 40 ms with that.
func quickAck(conn *net.TCPConn) func() {
	raw, err := conn.SyscallConn()
	return func() {
		if err == nil {
			_ = raw.Control(func(fd uintptr) { _ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_QUICKACK, 1) })
		}
	}
}
