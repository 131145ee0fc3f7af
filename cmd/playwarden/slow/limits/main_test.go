//go:build slow

// Package limits goes past each limit of docs/limits.md, which takes hundreds of megabytes and most of a minute.
package limits

import (
	"testing"

	"github.com/playwarden/playwarden/host"
	"github.com/playwarden/playwarden/internal/testing/testcmd"
)

func TestMain(m *testing.M) { testcmd.Main(m, host.Main, nil) }
