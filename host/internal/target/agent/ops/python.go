package ops

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/target/agent/forkserver"
)

// useWarmPython gives a program the batch's Python call, if it has one. A call that must outlive this process gets an
// interpreter of its own: one that is never killed, and a job, whose supervisor is not sent the fork function.
func (c *batchRun) useWarmPython(p *program) {
	if c.Python == nil {
		// An idle interpreter keeps the file system that it came from busy.
		if slices.ContainsFunc(p.Argv, func(word string) bool { return strings.Contains(word, "umount") }) {
			c.Pythons.Dismiss()
		}
		return
	}
	p.Stdin = c.Python.Script()
	if p.NeverKill {
		return
	}
	p.fork = func(ctx context.Context, path string, stdout, stderr *os.File) *forkserver.Process {
		command := forkserver.Command{Path: path, Argv: p.Argv, Env: p.Env, Dir: p.Dir}
		// "env python3" only searches PATH. A word that is an option or a variable is not found there.
		if filepath.Base(path) == "env" && len(p.Argv) > 1 {
			if found, err := findProgram(p.Dir, p.Env.path(), p.Argv[1]); err == nil && filepath.IsAbs(found) {
				command.Path, command.Argv = found, p.Argv[1:]
			}
		}
		return c.Pythons.Start(ctx, command, c.Python, stdout, stderr)
	}
}
