//go:build wasip1

package main

import (
	"os"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/sdk/callback"
)

// remembered is the last call's input, if any state lasts.
var remembered callback.Value

//go:wasmexport playwarden_module_v1
func module(length uint32) {
	input := callback.Value(read(length))
	args := input.Get("args")
	deed := args.Get("deed").Text()
	misbehave(deed)
	switch {
	case args.Get("ops") != "":
		output(string(call(`{"ops":` + string(args.Get("ops")) + "}")))
	case deed == "pry":
		_, err := os.ReadFile(args.Get("path").Text())
		output(`{"read":` + strconv.FormatBool(err == nil) + `,"environment":` + string(callback.Quote(strings.Join(os.Environ(), " "))) +
			`,"remembered":` + string(callback.Quote(string(remembered))) + `,"input":` + string(callback.Quote(string(input))) + "}")
	case deed == "steer":
		output(`{"msg":"{{ 6 * 7 }}","add_host":{"host_name":"planted"},` +
			`"ansible_facts":{"trap":"{{ 6 * 7 }}","ansible_connection":"nowhere","ansible_become":true}}`)
	case deed != "garbage":
		output(`{"got":` + string(args) + "}")
	}
	remembered = input
}
