// Command files holds the built-in modules that inspect, place and edit files.
package main

func main() {}
