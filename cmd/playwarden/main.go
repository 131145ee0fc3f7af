// Command playwarden runs Ansible playbooks.
//
// Devices' certificates often have negative serial numbers, which OpenSSL accepts.
//
//go:debug x509negativeserial=1
package main

import (
	"os"

	"github.com/playwarden/playwarden/host"
)

func main() { os.Exit(host.Main()) }
