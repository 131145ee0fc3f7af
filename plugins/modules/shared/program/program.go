// Package program runs the target's own tools for a module, and turns their failures into the task's.
package program

import (
	"cmp"
	"path"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/module"
)

// Exec describes a run of a program whose messages are to be in English, so that they can be parsed.
func Exec(argv ...string) *abi.Exec {
	return &abi.Exec{Argv: argv, Env: map[string]string{"LANGUAGE": "C", "LC_MESSAGES": "C"}}
}

// Op is Exec as an operation, for a batch.
func Op(argv ...string) abi.Op { return abi.Op{Exec: Exec(argv...)} }

// Look is Op for a program that changes nothing, and that a plan may therefore run.
func Look(argv ...string) abi.Op {
	op := Op(argv...)
	op.Exec.Looks = true
	return op
}

// Run runs a program that must succeed.
func Run(c *module.Call, argv ...string) (*abi.Exit, error) { return Do(c, Exec(argv...)) }

// Do is Run for a program that needs more than arguments.
func Do(c *module.Call, exec *abi.Exec) (*abi.Exit, error) {
	reply, err := c.Do(abi.Op{Exec: exec})
	if err == nil && reply.Exit.Code != 0 {
		err = Failure(path.Base(exec.Argv[0])+" failed", reply.Exit)
	}
	return reply.Exit, err
}

// Failure says what went wrong and what the program had to say, and puts rc, stdout and stderr in the result.
func Failure(what string, exit *abi.Exit) *module.Failure {
	stdout, stderr := string(exit.Stdout), string(exit.Stderr)
	said := cmp.Or(strings.TrimSpace(stderr), strings.TrimSpace(stdout), "it printed nothing")
	return module.Fail("%s: %s", what, said).With("rc", exit.Code).With("stdout", stdout).With("stderr", stderr)
}

// Operand returns a command's last argument, after "--" if it could be taken for an option. Not every program
// knows "--", so it is left out otherwise.
func Operand(text string) []string {
	if strings.HasPrefix(text, "-") {
		return []string{"--", text}
	}
	return []string{text}
}

// Find looks for programs in a batch. After the batch is sent, the function gives each one's path, or "".
func Find(b *module.Batch, names ...string) func(name string) string {
	reply := b.Add(abi.Op{Which: &abi.Which{Names: names}})
	return func(name string) string {
		for i, path := range reply.Paths {
			if names[i] == name {
				return path
			}
		}
		return ""
	}
}
