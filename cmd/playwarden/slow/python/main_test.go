//go:build slow

// Package python runs what needs Python: modules, plugins, collections and ansible-runner.
package python

import (
	"testing"

	"github.com/playwarden/playwarden/host"
	"github.com/playwarden/playwarden/internal/testing/testcmd"
)

func TestMain(m *testing.M) { testcmd.Main(m, host.Main, nil) }
