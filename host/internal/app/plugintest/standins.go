package plugintest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action/modcall"
	"github.com/playwarden/playwarden/host/internal/run/scheduler"
	"github.com/playwarden/playwarden/host/internal/run/task"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
)

// The runs of a module's case.
const checkRun, firstRun, secondRun = "check", "first", "second"

// command is a program that a module's case expects, and how it ends.
type command struct {
	Argv []string `json:"argv"`
	Runs []string `json:"runs"`
	// Stdin, if set, must be its input.
	Stdin  *string `json:"stdin"`
	Code   int     `json:"code"`
	Stdout string  `json:"stdout"`
	Stderr string  `json:"stderr"`
}

// standIns answers a module's requests and programs from its case. Where the case has no list, they are real.
type standIns struct {
	task.Unobserved
	http     []exchange
	commands []command
	// run is the one under way.
	run string
	// asked and ran say which entries have been used.
	asked, ran map[int]bool
}

func newStandIns(c moduleCase) *standIns {
	return &standIns{http: c.HTTP, commands: c.Exec, asked: map[int]bool{}, ran: map[int]bool{}}
}

func (s *standIns) mistake() error {
	var runs []string
	for _, e := range s.http {
		runs = append(runs, e.Runs...)
	}
	for _, c := range s.commands {
		runs = append(runs, c.Runs...)
	}
	for _, run := range runs {
		if run != checkRun && run != firstRun && run != secondRun {
			return fmt.Errorf("%q is not a run; there are %s, %s and %s", run, checkRun, firstRun, secondRun)
		}
	}
	return nil
}

// Observe implements modcall.Observer.
func (s *standIns) Observe(ctx context.Context, batch modcall.Batch, next modcall.Next) ([]abi.Reply, error) {
	if s.http == nil && s.commands == nil {
		return next(ctx, batch.Ops)
	}
	return ops.InOrder(batch.Ops, func(first int) ([]abi.Reply, error) {
		switch op := batch.Ops[first]; {
		case op.HTTP != nil && s.http != nil:
			return s.answer(op.HTTP)
		case op.Exec != nil && s.commands != nil:
			return s.execute(op.Exec)
		case s.commands != nil && (op.Raw != nil || op.Rsync != nil || op.Write != nil && len(op.Write.Validate) > 0):
			return nil, errors.New("raw, rsync and validate have no stand-in, and this case is to run no program")
		}
		return next(ctx, batch.Ops[first:first+1])
	})
}

func (s *standIns) inForce(runs []string) bool { return runs == nil || slices.Contains(runs, s.run) }

func (s *standIns) answer(request *abi.HTTP) ([]abi.Reply, error) {
	i := slices.IndexFunc(s.http, func(e exchange) bool { return s.inForce(e.Runs) && e.isFor(request) })
	switch {
	case i < 0:
		return nil, fmt.Errorf("it asked for %s %s, which the case does not list under http for this run", cmp.Or(request.Method, http.MethodGet), request.URL)
	case request.Beside != "" || request.From != "" || request.Handle != 0 || len(request.Checksums) > 0:
		return nil, fmt.Errorf("the request for %s has beside, from, handle or checksums, which have no stand-in", request.URL)
	}
	s.asked[i] = true
	return []abi.Reply{s.http[i].reply(request)}, s.http[i].expect(request)
}

func (s *standIns) execute(exec *abi.Exec) ([]abi.Reply, error) {
	i := slices.IndexFunc(s.commands, func(c command) bool { return s.inForce(c.Runs) && slices.Equal(c.Argv, exec.Argv) })
	if i < 0 {
		return nil, fmt.Errorf("it ran %q, which the case does not list under exec for this run", exec.Argv)
	}
	c := s.commands[i]
	s.ran[i] = true
	if c.Stdin != nil && *c.Stdin != string(exec.Stdin) {
		return nil, fmt.Errorf("it gave %q the input %q; want %q", exec.Argv, exec.Stdin, *c.Stdin)
	}
	return []abi.Reply{{Exit: &abi.Exit{Code: c.Code, Stdout: []byte(c.Stdout), Stderr: []byte(c.Stderr)}}}, nil
}

// leftOver is about an entry that no run has used.
func (s *standIns) leftOver() error {
	for i, e := range s.http {
		if !s.asked[i] {
			return fmt.Errorf("it never asked for %s %s", e.method(), e.URL)
		}
	}
	for i, c := range s.commands {
		if !s.ran[i] {
			return fmt.Errorf("it never ran %q", c.Argv)
		}
	}
	return nil
}

// standInObserver puts the stand-ins behind each task. It implements scheduler.Observer.
type standInObserver struct {
	standIns *standIns
}

func (o standInObserver) Observe(*scheduler.Job) task.Observer { return o.standIns }

func (standInObserver) Applied(*scheduler.Job) {}
