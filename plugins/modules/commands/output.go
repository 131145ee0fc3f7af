package main

import (
	"fmt"
	"time"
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

// reportTimes records when a program ran, by the target's clock, as Python prints times.
func reportTimes(r *module.Result, exit *abi.Exit) {
	const layout = "2006-01-02 15:04:05.000000"
	zone := time.FixedZone("", exit.Zone)
	start, end := time.UnixMicro(exit.Start/1e3).In(zone), time.UnixMicro(exit.End/1e3).In(zone)
	took := max(end.Sub(start), 0)
	r.Set("start", start.Format(layout)).Set("end", end.Format(layout))
	r.Set("delta", fmt.Sprintf("%d:%02d:%02d.%06d",
		int(took.Hours()), int(took.Minutes())%60, int(took.Seconds())%60, took.Microseconds()%1e6))
}
