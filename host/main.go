package host

import (
	"context"
	"os"

	"github.com/playwarden/playwarden/host/internal/app/cli"
)

// Main runs the playwarden command with the process's arguments and standard streams, and returns its exit code.
func Main() int {
	cli.PaceCollector()
	return cli.Main(context.Background(), os.Args, os.Stdin, os.Stdout, os.Stderr)
}
