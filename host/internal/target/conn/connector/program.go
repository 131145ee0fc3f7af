package connector

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/playwarden/playwarden/host/internal/target/conn/option"
	"github.com/playwarden/playwarden/internal/printable"
	"github.com/playwarden/playwarden/internal/python/shellwords"
)

// filesOfProgram allows for two commands at once, each with three pipes and a handle on its process.
const filesOfProgram = 8

// words is a list that can be compared with ==. No argument of a program can hold a NUL.
type words string

func joinWords(lists ...[]string) words { return words(strings.Join(slices.Concat(lists...), "\x00")) }

func (w words) list() []string {
	if w == "" {
		return nil
	}
	return strings.Split(string(w), "\x00")
}

// flag returns a flag with its value, or nothing for an empty value.
func flag(name, value string) []string {
	if value == "" {
		return nil
	}
	return []string{name, value}
}

// flags repeats a flag for each value.
func flags(name string, values []string) (args []string) {
	for _, value := range values {
		args = append(args, name, value)
	}
	return args
}

// splitOption reads an option that holds further arguments.
func splitOption(s *option.Source, o *option.Option, fallback string) []string {
	text := s.Text(o, fallback)
	args, err := shellwords.Split(text)
	if err != nil {
		s.Fail(fmt.Errorf("the arguments %q: %w", text, err))
	}
	return args
}

// instanceName returns an option that names a container, or else the host's name.
func instanceName(s *option.Source, o *option.Option) string {
	name := cmp.Or(s.Text(o, ""), s.Host)
	if strings.HasPrefix(name, "-") { // The program would take it for a flag.
		s.Fail(fmt.Errorf("%q cannot be a host's address", name))
	}
	return name
}

// program reaches a target through a program on the controller, which passes its standard input and outputs on.
type program struct {
	// args is the program and its arguments, up to the shell on the target. "-c" and the command line follow.
	args words
	// env is added to the program's environment.
	env words
}

// Dial runs an empty command, so that a target that is not there counts as unreachable whatever the task is.
func (p program) Dial(ctx context.Context, _ *Shared, e Endpoint) (*Connection, error) {
	ctx, cancel := context.WithTimeout(ctx, 6*e.Timeout) // As long as an SSH login may take.
	defer cancel()
	cmd := p.command(ctx, ":")
	if cmd.Err != nil {
		return nil, SetupError{fmt.Errorf("the connection to %s needs a program on the controller: %w", e.Host, cmd.Err)}
	}
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setsid: true}, time.Second
	printed, err := cmd.CombinedOutput()
	if err != nil {
		const kept = 1 << 10 // The cause comes last.
		cause := printable.Line(string(printed[max(len(printed)-kept, 0):]))
		return nil, fmt.Errorf("cannot reach %s with %s: %s", e.Host, cmd.Args[0], cmp.Or(cause, cmp.Or(ctx.Err(), err).Error()))
	}
	return &Connection{Transport: p, User: e.User, Files: filesOfProgram}, nil
}

func (p program) command(ctx context.Context, line string) *exec.Cmd {
	args := append(p.args.list(), "-c", line)
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Env = append(os.Environ(), p.env.list()...)
	return cmd
}

func (p program) Start(c Command) (*Process, error) {
	return startProcess(p.command(context.Background(), c.Line), NoTerminal, false)
}

func (program) Err() error { return nil }
func (program) Close()     {}
