// Command network holds the built-in modules that talk to servers, fetch sources, or wait for an answer.
package main

import (
	// These register their modules.
	_ "github.com/playwarden/playwarden/plugins/modules/network/git"
	_ "github.com/playwarden/playwarden/plugins/modules/network/web"
)

func main() {}
