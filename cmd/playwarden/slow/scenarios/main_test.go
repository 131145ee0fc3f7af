//go:build slow

// Package scenarios runs the black-box scripts of testdata/scenarios.
package scenarios

import (
	"testing"

	"github.com/playwarden/playwarden/host"
	"github.com/playwarden/playwarden/internal/testing/testcmd"
)

func TestMain(m *testing.M) { testcmd.Main(m, host.Main, nil) }
