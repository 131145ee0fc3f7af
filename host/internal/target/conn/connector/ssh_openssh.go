package connector

import (
	"context"
	"errors"
	"fmt"
	"os/exec"

	"github.com/playwarden/playwarden/host/internal/target/conn/sshdial"
)

// openSSH starts commands with OpenSSH's client, over one login that a master process holds.
type openSSH struct{ *sshdial.Master }

// dialOpenSSH is told why the built-in client did not do, if it was tried.
func dialOpenSSH(ctx context.Context, shared *Shared, login sshdial.Login, reason error) (*Connection, error) {
	if _, err := exec.LookPath(login.Executable); err != nil {
		if reason != nil {
			err = fmt.Errorf("%w; OpenSSH's client might log in, but: %w", reason, err)
		}
		return nil, err
	}
	master, err := shared.SSH.DialOpenSSH(ctx, login)
	if err != nil {
		if reason != nil {
			err = fmt.Errorf("%w (with OpenSSH's client, after: %s)", err, reason.Error())
		}
		return nil, err
	}
	return &Connection{
		Transport: openSSH{master}, User: master.Host.User, Suspect: master.Suspect, HasTerminals: true, Files: filesOfProgram,
		Persist: master.Host.Persist(), Outdated: master.Host.Outdated,
	}, nil
}

func (t openSSH) Start(c Command) (*Process, error) {
	input := NoTerminal
	if c.Terminal == TextTerminal { // ssh gives the target's terminal the modes of its own, or else none.
		input = terminalInput
	}
	proc, err := startProcess(t.Command(c.Line, c.Terminal != NoTerminal), input, false)
	if err != nil {
		return nil, err
	}
	wait := proc.Wait
	proc.Wait = func() (int, error) {
		code, err := wait()
		if code == sshdial.FailureCode {
			return 0, errors.New("ssh ended with the code 255")
		}
		return code, err
	}
	return proc, nil
}
