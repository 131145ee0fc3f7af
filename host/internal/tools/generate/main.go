// Command generate builds the built-in plugins and the agents of the repository that its argument names.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/playwarden/playwarden/host/internal/app/pluginbuild"
	"github.com/playwarden/playwarden/host/internal/base/diag"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: generate REPOSITORY")
		os.Exit(2)
	}
	built, err := pluginbuild.Generate(context.Background(), os.Args[1])
	for _, name := range built {
		fmt.Println("built", name)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, diag.Format(err))
		os.Exit(1)
	}
}
