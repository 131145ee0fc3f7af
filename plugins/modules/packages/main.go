// Command packages holds the built-in modules that install software, and manage the sources and keys that it comes by.
package main

import _ "github.com/playwarden/playwarden/plugins/modules/packages/pip" // package_facts imports the others.

func main() {}
