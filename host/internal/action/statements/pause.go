package statements

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/terminal"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

var pause = &Statement{
	Spec: spec("pause", "Wait for a time, or for the operator",
		abi.Option{Name: "minutes", Type: abi.TypeFloat, Description: "How many whole minutes to wait."},
		abi.Option{Name: "seconds", Type: abi.TypeFloat, Description: "How many whole seconds to wait; at least one."},
		abi.Option{Name: "prompt", Description: "What to ask. Without a time, the answer is user_input."},
		abi.Option{Name: "echo", Type: abi.TypeBool, Default: []byte("true"), Description: "Show the answer while it is typed."}),
	traits: action.Traits{Local: true, Once: true, Waits: true},
	run:    runPause,
}

func runPause(ctx context.Context, c *call) (action.Outcome, error) {
	minutes, hasMinutes := c.Args.Value("minutes").(float64)
	seconds, hasSeconds := c.Args.Value("seconds").(float64)
	if hasMinutes && hasSeconds {
		return action.Outcome{}, diag.Errorf(c.Pos, "pause takes minutes or seconds, not both")
	}
	start := time.Now()
	var answer string
	var err error
	if hasMinutes || hasSeconds {
		err = c.wait(ctx, max(1, 60*int(minutes)+int(seconds)))
	} else {
		answer, err = c.ask()
	}
	stop := time.Now()
	amount, unit := stop.Sub(start).Minutes(), "minutes"
	if hasSeconds {
		amount, unit = stop.Sub(start).Seconds(), "seconds"
	}
	const layout = "2006-01-02 15:04:05.000000"
	outcome := action.Outcome{Values: value.MapOf("changed", false, "rc", 0, "stderr", "",
		"stdout", "Paused for "+value.Str(math.Round(amount*100)/100)+" "+unit,
		"start", start.Format(layout), "stop", stop.Format(layout), "delta", int(stop.Sub(start).Seconds()),
		"echo", c.flag("echo"), "user_input", answer)}
	if !c.flag("echo") && answer != "" {
		// A hidden answer is often a password, so a resumed run asks for it again.
		outcome.Repeat, outcome.Unstored = true, "user_input"
	}
	return outcome, err
}

func (c *call) wait(ctx context.Context, seconds int) error {
	c.Env.Say(fmt.Sprintf("Pausing for %d seconds", seconds))
	if prompt := c.text("prompt"); prompt != "" {
		c.Env.Say(fmt.Sprintf("[%s]\n%s:", c.Title, prompt))
	}
	select {
	case <-time.After(time.Duration(seconds) * time.Second):
		return nil
	case <-c.Env.Drain:
		return terminal.ErrInterrupted
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (c *call) ask() (string, error) {
	if !c.Env.Terminal.Interactive() {
		if c.Repeated {
			return "", errors.New("a hidden answer is not stored, and there is no terminal to ask on")
		}
		c.Env.Warn.At(c.Pos, "pause is not waiting for an answer, because standard input is not a terminal")
		return "", nil
	}
	prompt := c.text("prompt")
	if prompt == "" {
		prompt = "Press Enter to go on, or Ctrl-C to stop"
	}
	if c.flag("echo") {
		return c.Env.Terminal.Ask(fmt.Sprintf("[%s]\n%s:\n", c.Title, prompt))
	}
	return c.Env.Terminal.AskSecret(fmt.Sprintf("[%s]\n%s (output is hidden):\n", c.Title, prompt))
}
