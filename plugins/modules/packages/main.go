// Command packages holds the built-in modules that install software, and manage the sources and keys that it comes by.
package main

// These packages register their modules. package_facts imports the others.
import (
	_ "github.com/playwarden/playwarden/plugins/modules/packages/divert"
	_ "github.com/playwarden/playwarden/plugins/modules/packages/gem"
	_ "github.com/playwarden/playwarden/plugins/modules/packages/npm"
	_ "github.com/playwarden/playwarden/plugins/modules/packages/pip"
)

func main() {}
