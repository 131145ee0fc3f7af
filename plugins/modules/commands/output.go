package main

import (
	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/rawtext"
	"github.com/playwarden/playwarden/sdk/module"
)

// reportExit records a program that ran in r, and fails unless it exited with zero.
func reportExit(r *module.Result, exit *abi.Exit) (*module.Result, error) {
	r.Changed = true
	r.Set("rc", exit.Code).Set("stdout", rawtext.Escape(string(exit.Stdout))).Set("stderr", rawtext.Escape(string(exit.Stderr)))
	if exit.Code != 0 {
		return r, module.Fail("non-zero return code")
	}
	return r, nil
}
