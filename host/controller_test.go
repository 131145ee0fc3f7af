package host_test

import (
	"fmt"
	"io"
	"path/filepath"
	"testing"

	"github.com/playwarden/playwarden/host"
)

// BenchmarkController runs templates and facts alone, with no target.
func BenchmarkController(b *testing.B) {
	for _, hosts := range []int{100, 1000, 10000} {
		b.Run(fmt.Sprint(hosts), func(b *testing.B) {
			dir := project{"hosts": fmt.Sprintf("h[1:%d]\n", hosts)}.write(b)
			o := host.Options{
				Playbooks: []string{"../testdata/workloads/controller.yml"}, Inventory: []string{filepath.Join(dir, "hosts")}, Stdout: io.Discard,
			}
			for b.Loop() {
				if result, err := host.Run(b.Context(), o); err != nil || result.Failed {
					b.Fatal(result, err)
				}
			}
			reportPeakMemory(b)
		})
	}
}
