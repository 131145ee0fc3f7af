//go:build slow && linux

package faults

import (
	"net"
	"sync"
)

// proxy stands before the server, and strikes once when so many bytes have passed.
type proxy struct {
	port int

	mu         sync.Mutex
	passed, at int
	strike     func(*tunnel)
}

// tunnel is one connection through a proxy.
type tunnel struct {
	client, server *net.TCPConn
	// The proxy's mutex guards the rest. silent has all bytes dropped.
	silent bool
	// stalled, if set, keeps all bytes waiting until it is closed.
	stalled <-chan struct{}
}

func (l *lab) newProxy() *proxy {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	l.Cleanup(func() { listener.Close() })
	p := &proxy{port: listener.Addr().(*net.TCPAddr).Port}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			t := &tunnel{client: client.(*net.TCPConn), server: must(net.Dial("tcp", "127.0.0.1:22")).(*net.TCPConn)}
			go p.pass(t, t.server, t.client)
			go p.pass(t, t.client, t.server)
		}
	}()
	return p
}

// arm starts counting anew, and returns the count so far.
func (p *proxy) arm(at int, strike func(*tunnel)) (passed int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	passed, p.passed, p.at, p.strike = p.passed, 0, at, strike
	return passed
}

func (p *proxy) pass(t *tunnel, to, from net.Conn) {
	defer to.Close()
	for buffer := make([]byte, 32<<10); ; {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		data := buffer[:n]
		p.mu.Lock()
		if before := p.at - p.passed; p.strike != nil && before < n {
			_, _ = to.Write(data[:before])
			p.strike(t)
			data, p.strike = data[before:], nil
		}
		p.passed += n
		silent, stalled := t.silent, t.stalled
		p.mu.Unlock()
		if stalled != nil {
			<-stalled
		}
		if !silent {
			_, _ = to.Write(data)
		}
	}
}

func (t *tunnel) drop() {
	t.client.Close()
	t.server.Close()
}

func (t *tunnel) reset() {
	_ = t.client.SetLinger(0)
	t.drop()
}

func (t *tunnel) silence() { t.silent = true }
