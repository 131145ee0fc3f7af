package main

import (
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestJournal(t *testing.T) {
	frozen, err := filepath.Abs("../../testdata/frozen/journal-v1")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, scriptsIn("journal", "FROZEN="+frozen, "ANSIBLE_INVENTORY=hosts", "ANSIBLE_TRANSPORT=local"))
}
