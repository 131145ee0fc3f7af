package sshdial

import (
	"io"
	"net"
)

// severable returns a jump host's channel as a connection whose Close ends its reads and writes at once. The
// channel's own would wait for the jump host, which waits until it has delivered what it holds: to a host that has
// fallen silent, for many minutes.
func severable(channel net.Conn) net.Conn {
	ours, theirs := net.Pipe()
	go func() {
		_, _ = io.Copy(theirs, channel) // However it ends, the reader sees the end.
		theirs.Close()
		channel.Close()
	}()
	go func() {
		_, _ = io.CopyBuffer(channel, theirs, make([]byte, 33<<10)) // A whole packet fits.
		channel.Close()
	}()
	return ours
}
