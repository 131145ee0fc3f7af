package gowasm_test

import (
	"testing"

	"github.com/playwarden/playwarden/host/internal/app/pluginbuild/gowasm"
)

func TestOnlyTestedToolchainsAreTidied(t *testing.T) {
	for toolchain, want := range map[string]bool{
		"go1.26.0": true, "go1.26.12": true,
		"go1.25.3": false, "go1.99.0": false, "go1.260.1": false, "go1.26rc1": false, "": false,
		"go1.26.1-X:jsonv2": false, "go1.26.1 X:jsonv2": false, "go1.26-devel_0a1b2c3": false,
	} {
		if got := gowasm.Tested(toolchain); got != want {
			t.Errorf("%q: got %v", toolchain, got)
		}
	}
}
