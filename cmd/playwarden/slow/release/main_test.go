//go:build slow

// Package release builds the release, and installs it.
package release

import (
	"testing"

	"github.com/playwarden/playwarden/host"
	"github.com/playwarden/playwarden/internal/testing/testcmd"
)

func TestMain(m *testing.M) { testcmd.Main(m, host.Main, nil) }
