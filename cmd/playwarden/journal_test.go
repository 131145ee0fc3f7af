package main

import (
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
)

func TestJournal(t *testing.T) {
	frozen, err := filepath.Abs("../../testdata/frozen")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testcmd.Scripts("testdata/journal", "FROZEN="+frozen+"/journal-v1", "FROZEN_V2="+frozen+"/journal-v2", "ANSIBLE_INVENTORY=hosts", "ANSIBLE_TRANSPORT=local"))
}
