package main

import (
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
)

func TestJournal(t *testing.T) {
	frozen, err := filepath.Abs("../../testdata/frozen/journal-v1")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testcmd.Scripts("testdata/journal", "FROZEN="+frozen, "ANSIBLE_INVENTORY=hosts", "ANSIBLE_TRANSPORT=local"))
}
