// Command playwarden runs Ansible playbooks.
package main

import (
	"os"

	"github.com/playwarden/playwarden/host"
)

func main() { os.Exit(host.Main()) }
