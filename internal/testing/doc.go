// Package testing holds what only tests use.
package testing
