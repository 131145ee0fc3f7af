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
