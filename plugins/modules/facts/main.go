// Command facts holds the built-in modules that describe a target: setup, gather_facts and getent.
package main

func main() {}
