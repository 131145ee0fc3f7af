package cli

import (
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/hashicorp/go-hclog"
	"github.com/spf13/pflag"

	"github.com/playwarden/playwarden/host/internal/config"
	"github.com/playwarden/playwarden/host/internal/diag"
	"github.com/playwarden/playwarden/host/internal/terminal"
)

// app is what all commands share. It is complete by the time a command's RunE is called.
type app struct {
	stdin          *os.File
	stdout, stderr io.Writer
	terminal       *terminal.Terminal
	config         *config.Config
	log            hclog.Logger
	warn           diag.Warn
	verbosity      int

	logLevel, logFormat string
	// started is set once the command line has been understood.
	started bool
	warned  sync.Map
}

func newApp(stdin *os.File, stdout, stderr io.Writer) *app {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr, terminal: &terminal.Terminal{In: stdin, Out: stderr}}
	a.warn = a.printWarning
	return a
}

func (a *app) addFlags(flags *pflag.FlagSet) {
	flags.CountVarP(&a.verbosity, "verbose", "v", "say more; repeat for more still")
	flags.StringVar(&a.logLevel, "log-level", "off", "the engine's own log, on standard error: off, error, warn, info, debug or trace")
	flags.StringVar(&a.logFormat, "log-format", "text", "the log's format: text or json")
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
	a.log = hclog.New(&hclog.LoggerOptions{Name: "playwarden", Level: level, Output: a.stderr, JSONFormat: a.logFormat == "json"})
	var err error
	if a.config, err = config.Load(config.Options{Env: os.LookupEnv, Warn: a.warn}); err != nil {
		return &exit{exitOptions, err}
	}
	return nil
}

func (a *app) printWarning(w diag.Warning) {
	if _, repeated := a.warned.LoadOrStore(w.String(), true); !repeated {
		fmt.Fprintf(a.stderr, "[WARNING]: %s\n", w)
	}
}
