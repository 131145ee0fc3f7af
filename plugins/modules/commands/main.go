// Command commands holds the built-in modules that run programs on a target, or check that they could.
package main

func main() {}
