// Command facts holds the built-in modules that describe a target: setup, getent and mount_facts.
package main

func main() {}
