//go:build slow

// Package systems runs modules on throw-away Debian hosts.
package systems

import (
	"testing"

	"github.com/playwarden/playwarden/host"
	"github.com/playwarden/playwarden/internal/testing/testcmd"
)

func TestMain(m *testing.M) { testcmd.Main(m, host.Main, nil) }
