// Package python holds what imitates Python's standard library, for the engine and the plugins alike.
package python
