package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/playwarden/playwarden/host"
	"github.com/playwarden/playwarden/internal/testing/testcmd"
)

func TestMain(m *testing.M) { testcmd.Main(m, host.Main, nil) }

func TestScripts(t *testing.T) { testscript.Run(t, testcmd.Scripts("testdata/script")) }
