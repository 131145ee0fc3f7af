package main

import (
	"unicode/utf8"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/module"
)

// reportExit records a program that ran in r, and fails unless it exited with zero.
func reportExit(r *module.Result, exit *abi.Exit) (*module.Result, error) {
	r.Changed = true
	r.Set("rc", exit.Code).Set("stdout", string(exit.Stdout)).Set("stderr", string(exit.Stderr))
	if !utf8.Valid(exit.Stdout) || !utf8.Valid(exit.Stderr) {
		r.Warn("the output is not UTF-8 text, so some bytes were replaced; pipe it through base64 to keep them")
	}
	if exit.Code != 0 {
		return r, module.Fail("non-zero return code")
	}
	return r, nil
}
