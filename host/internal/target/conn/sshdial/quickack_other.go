//go:build !linux

package sshdial

import "net"

func quickAck(*net.TCPConn) func() { return func() {} }
