// Command system holds the built-in modules that manage a machine: its services, accounts and settings.
package main

func main() {}
