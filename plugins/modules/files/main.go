// Command files holds the built-in modules that inspect, place and edit files.
package main

import "runtime/debug"

func main() {}

// The collector does not know of the sandbox's 512 MiB, and would let garbage take half of that.
func init() { debug.SetMemoryLimit(400 << 20) }
