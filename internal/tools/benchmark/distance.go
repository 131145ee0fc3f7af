package main

import (
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"time"
)

const (
	// roundTrip is what the proxy adds.
	roundTrip = 50 * time.Millisecond
	// convergeTouches counts the tasks and loop items of an unchanged converge.yml that touch the target.
	convergeTouches = 28
)

var away = fmt.Sprintf(", %d ms away", roundTrip.Milliseconds())

// farHost starts a proxy to the fleet's first host, and returns an inventory that goes through it.
func (l *lab) farHost() (inventory string, proxy net.Listener, err error) {
	proxy, err = net.Listen("tcp", address(1)+":0")
	if err != nil {
		return "", nil, err
	}
	inventory, err = l.fleetInventory("far", 1, fmt.Sprint("ansible_port=", proxy.Addr().(*net.TCPAddr).Port))
	if err != nil {
		proxy.Close()
		return "", nil, err
	}
	go serveDelayed(proxy, address(1)+":22")
	return inventory, proxy, nil
}

// nearAndFar measures a play twice: under Playwarden as it is, and under every engine with the far inventory.
func (l *lab) nearAndFar(r row, near play, farInventory string) []measurement {
	far := near
	far.inventory = farInventory
	return []measurement{
		l.playing(row{r.ID + "-near", r.Title}, near).onlyFor(playwarden),
		l.playing(row{r.ID + "-far", r.Title + away}, far),
	}
}

// distance runs an unchanged converge.yml, and a lone ping, both near and far. What the proxy adds to the ping is the
// login and one round trip.
func (l *lab) distance() error {
	first, again, err := l.convergeOn(1)
	if err != nil {
		return err
	}
	far, proxy, err := l.farHost()
	if err != nil {
		return err
	}
	defer proxy.Close()
	ping, err := l.oneTask("ping: {}", recap{ok: 1})
	if err := errors.Join(err, l.warm(first), l.warm(ping)); err != nil {
		return err
	}
	return l.repeat(alone, l.fewRuns, slices.Concat(
		l.nearAndFar(row{"ping", "`ping`, 1 host"}, ping, far),
		l.nearAndFar(row{"converge", "`converge.yml`, 1 host, nothing to change"}, again, far))...)
}

// loops runs one task over 100 items that change nothing. Counting its round trips takes the ping of distance.
func (l *lab) loops() error {
	far, proxy, err := l.farHost()
	if err != nil {
		return err
	}
	defer proxy.Close()
	source, err := l.write("site.j2", func(w io.Writer) { fmt.Fprintln(w, "listen {{ 8000 + item }}; # {{ inventory_hostname }}") })
	if err := errors.Join(err, l.wipe("root")); err != nil {
		return err
	}
	var measurements []measurement
	for _, loop := range []struct{ module, args string }{
		{"file", `path: "{{ bench_root }}/{{ item }}", state: directory, mode: "0755"`},
		{"template", fmt.Sprintf(`src: %q, dest: "{{ bench_root }}/{{ item }}.conf", mode: "0644"`, source)},
	} {
		p, err := l.oneTask(fmt.Sprintf(`{%s: {%s}, loop: "{{ range(100) | list }}"}`, loop.module, loop.args), recap{ok: 1, changed: 1})
		if err := errors.Join(err, l.setUp(p)); err != nil {
			return err
		}
		p.recap.changed = 0
		r := row{"loop-" + loop.module, "100 `" + loop.module + "` items, nothing to change"}
		measurements = append(measurements, l.nearAndFar(r, p, far)...)
	}
	return l.repeat([]engine{playwarden, mitogen}, l.fewRuns, measurements...)
}

// roundTrips works out those of a far row, after its login, from what the proxy added.
func roundTrips(r *results, farRow string) float64 {
	added := func(name string) float64 {
		return r.median(name+"-far", playwarden) - r.median(name+"-near", playwarden)
	}
	return (added(strings.TrimSuffix(farRow, "-far"))-added("ping"))/roundTrip.Seconds() + 1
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
