//go:build slow

// Package plugins compiles plugins with each SDK's toolchain, and runs them.
package plugins

import (
	"testing"

	"github.com/playwarden/playwarden/host"
	"github.com/playwarden/playwarden/internal/testing/testcmd"
)

func TestMain(m *testing.M) { testcmd.Main(m, host.Main, nil) }
