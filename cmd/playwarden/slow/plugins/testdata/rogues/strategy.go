//go:build wasip1

package main

import (
	"strings"

	"github.com/playwarden/playwarden/abi"
)

var (
	deed  string
	calls int
)

// strategy is free on its first call, when the host 0 runs quickly and the host 1 slowly. It misbehaves on its second,
// so while 1 is running.
//
//go:wasmexport playwarden_strategy_v1
func strategy(length uint32) {
	var ready []uint32
	for rest := read(length); len(rest) > 0; {
		var record abi.Record
		record, rest, _ = abi.NextRecord(rest)
		if record.Type == abi.RecordOption {
			deed = strings.Trim(strings.TrimPrefix(record.Text, "wayward_deed="), `"`)
		} else if record.Type == abi.RecordReady {
			ready = append(ready, record.Host)
		}
	}
	send := func(t abi.RecordType, hosts ...uint32) {
		for _, host := range hosts {
			output(string(abi.Record{Type: t, Host: host}.Append(nil)))
		}
	}
	if dawdle() {
		return
	}
	if calls++; calls == 1 && deed != "idle" || deed == "eager" {
		send(99, 7) // A record from a later version.
		send(abi.RecordStart, ready...)
		return
	}
	misbehave(deed)
	switch deed {
	case "twice":
		send(abi.RecordStart, 0, 0)
	case "running":
		send(abi.RecordStart, 0, 1)
	case "invents":
		send(abi.RecordStart, 0, 2)
	case "declines":
		send(abi.RecordDecline, 0)
	case "unstarted":
		send(abi.RecordJoin, 0)
	case "order":
		engineStepOrder(0, 1000)
	case "quits":
		if calls == 2 {
			send(abi.RecordStart, 0)
		}
	}
}

// dawdle does the deeds that start no host, and reports whether the deed is one.
func dawdle() bool {
	send := func(r abi.Record) { output(string(r.Append(nil))) }
	switch deed {
	case "snoozes":
		send(abi.Record{Type: abi.RecordTimer})
	case "hibernates":
		send(abi.Record{Type: abi.RecordTimer, Number: 1<<32 - 1})
	case "hoards":
		for id := range uint32(600) {
			send(abi.Record{Type: abi.RecordTimer, Host: uint32(calls)*600 + id, Number: id * 1000})
		}
		calls++
	case "chatters":
		for range 2000 {
			send(abi.Record{Type: abi.RecordNotice, Text: "hello"})
		}
	case "rambles":
		send(abi.Record{Type: abi.RecordNotice, Text: strings.Repeat("x", 5000)})
	case "forges":
		send(abi.Record{Type: abi.RecordNotice, Text: "\x1b[2J\nok: [quick]"})
	default:
		return false
	}
	return true
}
