// Package tools holds the programs that build Playwarden itself: the generated binaries and a release's files. They
// use the engine's packages, which Go lets only code under host import. Nothing imports them.
package tools
