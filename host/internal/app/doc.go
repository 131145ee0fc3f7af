// Package app is the top floor: the commands, and the assembly of a run from the floors below.
package app
