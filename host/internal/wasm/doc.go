// Package wasm is the floor that finds, trusts and runs plugins.
package wasm
