//go:build slow

// Package fleet runs the command against many hosts on one OpenSSH server.
package fleet

import (
	"testing"

	"github.com/playwarden/playwarden/host"
	"github.com/playwarden/playwarden/internal/testing/testcmd"
)

func TestMain(m *testing.M) {
	testcmd.Main(m, host.Main, map[string]func(){"count-trips": countTripsMain})
}
