package main

import (
	"flag"
	"testing"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
)

var record = flag.String("record", "", "rewrite the conformance cases' want sections from this ansible-playbook")

func TestConformance(t *testing.T) {
	testcmd.Conformance{Dir: "../../testdata/conformance/cases", Record: *record}.Run(t)
}
