// Command core holds what every run needs: the strategies, and the callbacks that print to a terminal.
package main

import (
	_ "github.com/playwarden/playwarden/plugins/callbacks/terminal"
	_ "github.com/playwarden/playwarden/plugins/strategies"
)

func main() {}
