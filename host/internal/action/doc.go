// Package action is the floor that does one task's work: statements, Wasm modules and Python.
package action
