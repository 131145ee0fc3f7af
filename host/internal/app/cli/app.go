package cli

import (
	"fmt"
	"io"
	"os"

	"github.com/hashicorp/go-hclog"
	"github.com/spf13/pflag"

	"github.com/playwarden/playwarden/host/internal/app/engine"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/terminal"
	"github.com/playwarden/playwarden/host/internal/format/config"
)

// app is what all commands share. It is complete by the time a command's RunE is called.
type app struct {
	// program is the name that the binary was called by.
	program        string
	stdin          *os.File
	stdout, stderr io.Writer
	terminal       *terminal.Terminal
	log            hclog.Logger
	warn           diag.Warn
	verbosity      int

	config *config.Config
	// reporter carries warnings and the log, so that a run can order and redact them.
	reporter *engine.Reporter

	logLevel, logFormat string
	// profile is the folder for profiles. stopProfile is set while they are being taken.
	profile     string
	stopProfile func() error
	// started is set once the command line has been understood.
	started bool
}

func newApp(stdin *os.File, stdout, stderr io.Writer) *app {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr, terminal: &terminal.Terminal{In: stdin, Out: stderr}}
	a.reporter = engine.NewReporter(a.terminal.Guard(stderr))
	a.warn, a.terminal.Redact = a.reporter.Warn, a.reporter.Secrets().Redact
	return a
}

func (a *app) addFlags(flags *pflag.FlagSet) {
	flags.CountVarP(&a.verbosity, "verbose", "v", "say more; repeat for more still")
	flags.StringVar(&a.logLevel, "log-level", "off", "the engine's own log, on standard error: off, error, warn, info, debug or trace")
	flags.StringVar(&a.logFormat, "log-format", "text", "the log's format: text or json")
	flags.StringVar(&a.profile, "profile", "", "write cpu.pprof and heap.pprof, for \"go tool pprof\", into this `folder`")
}

func (a *app) start() error {
	level := hclog.LevelFromString(a.logLevel)
	if level == hclog.NoLevel {
		return fmt.Errorf("--log-level cannot be %q", a.logLevel)
	}
	if a.logFormat != "text" && a.logFormat != "json" {
		return fmt.Errorf("--log-format cannot be %q", a.logFormat)
	}
	a.started = true
	a.log = hclog.New(&hclog.LoggerOptions{Name: "playwarden", Level: level, Output: a.reporter, JSONFormat: a.logFormat == "json"})

	var err error
	if a.profile != "" {
		if a.stopProfile, err = startProfile(a.profile); err != nil {
			return &exit{exitOptions, err}
		}
	}
	if a.config, err = config.Load(config.Options{Warn: a.warn}); err != nil {
		return &exit{exitOptions, err}
	}
	a.reporter.Configure(a.config)
	a.verbosity += config.Verbosity.Get(a.config)
	return nil
}
