package main

import (
	"fmt"
	"io"
	"net"
	"time"
)

const (
	// roundTrip is what the proxy adds.
	roundTrip = 50 * time.Millisecond
	// convergeTouches counts the tasks and loop items of an unchanged converge.yml that touch the target.
	convergeTouches = 28
)

// distance runs an unchanged converge.yml, and a lone ping, both near and far. What the proxy adds to the ping is the
// login and one round trip.
func (l *lab) distance() error {
	first, near, err := l.convergeOn(1)
	if err != nil {
		return err
	}
	proxy, err := net.Listen("tcp", address(1)+":0")
	if err != nil {
		return err
	}
	defer proxy.Close()
	go serveDelayed(proxy, address(1)+":22")
	far := near
	if far.inventory, err = l.fleetInventory("far", 1, fmt.Sprint("ansible_port=", proxy.Addr().(*net.TCPAddr).Port)); err != nil {
		return err
	}
	pingNear, err := l.oneTask("ping: {}", recap{ok: 1})
	if err != nil {
		return err
	}
	pingFar := pingNear
	pingFar.inventory = far.inventory
	for _, p := range []play{first, pingNear} {
		if err := l.warm(p); err != nil {
			return err
		}
	}
	away := fmt.Sprintf(", %d ms away", roundTrip.Milliseconds())
	return l.repeat(alone, l.fewRuns,
		l.playing(row{"ping-near", "`ping`, 1 host"}, pingNear),
		l.playing(row{"ping-far", "`ping`, 1 host" + away}, pingFar),
		l.playing(row{"converge-near", "`converge.yml`, 1 host, nothing to change"}, near),
		l.playing(row{"converge-far", "`converge.yml`, 1 host, nothing to change" + away}, far))
}

// tripsPerTouch works the round trips out from what the proxy added.
func tripsPerTouch(r *results) float64 {
	added := func(name string) float64 {
		return r.median(name+"-far", playwarden) - r.median(name+"-near", playwarden)
	}
	return ((added("converge")-added("ping"))/roundTrip.Seconds() + 1) / convergeTouches
}

func serveDelayed(listener net.Listener, to string) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		server, err := net.Dial("tcp", to)
		if err != nil {
			client.Close()
			continue
		}
		go copyDelayed(server, client)
		go copyDelayed(client, server)
	}
}

// copyDelayed holds each piece for half a round trip, without holding up those behind it.
func copyDelayed(to io.WriteCloser, from io.Reader) {
	type piece struct {
		data []byte
		due  time.Time
	}
	line := make(chan piece, 1024)
	go func() {
		defer to.Close()
		for p := range line {
			time.Sleep(time.Until(p.due))
			_, _ = to.Write(p.data) // The reader of that connection notices its end.
		}
	}()
	defer close(line)
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		line <- piece{append([]byte(nil), buffer[:n]...), time.Now().Add(roundTrip / 2)}
	}
}
