// Command core is the Wasm file that every run needs: the strategies, and the callbacks that print to a terminal.
//
// They share a file because two thirds of each would be Go's runtime, which is so compiled and loaded only once.
package main

import (
	_ "github.com/playwarden/playwarden/plugins/callbacks/terminal"
	_ "github.com/playwarden/playwarden/plugins/strategies"
)

func main() {}
