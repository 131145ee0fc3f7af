package plugintest

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/argspec"
	"github.com/playwarden/playwarden/host/internal/run/events"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
)

// recording holds the events of a run on web1, web2 and db1, one on each line.
//
//go:embed recording.jsonl
var recording []byte

type callbackCase struct {
	titled
	Options   mapping     `json:"options"`
	Verbosity int         `json:"verbosity"`
	Events    []abi.Event `json:"events"`
	// HTTP, if set, lists all the requests that it must make.
	HTTP   []exchange `json:"http"`
	Expect struct {
		Stdout *string `json:"stdout"`
		Stderr *string `json:"stderr"`
		// Contains holds texts that standard output must have, in this order.
		Contains []string `json:"contains"`
		Files    files    `json:"files"`
		// Modes maps saved files to their modes, in octal.
		Modes map[string]string `json:"modes"`
		Error string            `json:"error"`
	} `json:"expect"`
}

// standardRun is the case that every callback gets. It borrows the options of the author's first.
func standardRun(own []callbackCase) callbackCase {
	c := callbackCase{titled: titled{"gets through the recorded run"}}
	if len(own) > 0 && own[0].Expect.Error == "" {
		c.Options = own[0].Options
	}
	return c
}

func (c callbackCase) mistake() error {
	if slices.ContainsFunc(c.Events, func(e abi.Event) bool {
		return e.Type == "" || e.Type == abi.EventRunStart || e.Type == abi.EventRunEnd
	}) {
		return errors.New("each event needs a type, other than run_start and run_end, which come by themselves")
	}
	return c.Expect.Files.mistake()
}

func (c callbackCase) run(ctx context.Context, b *bench, p *plugin.Plugin) error {
	configuration, err := c.settings(p.Spec, b.work)
	if err != nil {
		return err
	}
	played := c.Events
	if played == nil {
		if played, err = recordedRun(); err != nil {
			return err
		}
	}
	var stdout, stderr strings.Builder
	server := &standInServer{waiting: c.HTTP}
	send := server.send
	if c.HTTP == nil {
		send = acceptAll
	}
	err = events.Replay(ctx, events.Options{
		Registry: b.project.Registry, Config: configuration, Stdout: &stdout, Stderr: &stderr, Verbosity: c.Verbosity, Log: b.Log,
		Send: send,
	}, p, played)
	if err := expectError(err, c.Expect.Error); err != nil {
		return err
	}
	problems := []error{expectInOrder(stdout.String(), c.Expect.Contains), c.Expect.Files.expect(b.work), cmp.Or(server.surprise, server.leftOver())}
	for _, name := range slices.Sorted(maps.Keys(c.Expect.Modes)) {
		problems = append(problems, expectMode(b.work, name, c.Expect.Modes[name]))
	}
	if c.Expect.Stdout != nil {
		problems = append(problems, expectText("stdout", stdout.String(), *c.Expect.Stdout))
	}
	if c.Expect.Stderr != nil {
		problems = append(problems, expectText("stderr", stderr.String(), *c.Expect.Stderr))
	}
	return errors.Join(problems...)
}

// acceptAll answers the requests of a case that lists none. Nothing reaches the network.
func acceptAll(context.Context, *abi.HTTP) (abi.Reply, error) {
	return abi.Reply{HTTP: &abi.HTTPResponse{Status: http.StatusOK}}, nil
}

func expectMode(dir, name, want string) error {
	info, err := os.Stat(filepath.Join(dir, name))
	if err != nil {
		return fmt.Errorf("%s: %w", name, errors.Unwrap(err))
	}
	if got := fmt.Sprintf("%04o", info.Mode().Perm()); strings.TrimLeft(got, "0") != strings.TrimLeft(want, "0") {
		return fmt.Errorf("%s has the mode %s; want %s", name, got, want)
	}
	return nil
}

// settings gives the case's options the way that a user would: by the first variable or key that the manifest names.
func (c callbackCase) settings(spec *abi.Plugin, work string) (*config.Config, error) {
	env, sections := map[string]string{}, map[string]string{}
	for name, v := range c.Options.values().Named() {
		text := value.Str(v)
		if items, ok := value.Seq(v); ok {
			words := make([]string, len(items))
			for i, item := range items {
				words[i] = value.Str(item)
			}
			text = strings.Join(words, ",")
		}
		switch option := argspec.Lookup(spec.Options, name); {
		case option == nil:
			return nil, fmt.Errorf("the manifest has no option %q", name)
		case len(option.Env) > 0:
			env[option.Env[0]] = text
		case len(option.Config) > 0:
			section, key, _ := strings.Cut(option.Config[0], ".")
			sections[section] += key + " = " + text + "\n"
		default:
			return nil, fmt.Errorf("nobody can set the option %s, since the manifest gives it no env and no config", name)
		}
	}
	var file strings.Builder
	for section, keys := range sections {
		fmt.Fprintf(&file, "[%s]\n%s", section, keys)
	}
	return settings(work, env, file.String())
}

func recordedRun() ([]abi.Event, error) {
	var recorded []abi.Event
	for line := range bytes.Lines(recording) {
		var e abi.Event
		if err := json.Unmarshal(line, &e); err != nil {
			return nil, err
		}
		recorded = append(recorded, e)
	}
	return recorded, nil
}

func expectInOrder(printed string, wanted []string) error {
	rest := printed
	for _, text := range wanted {
		var found bool
		_, rest, found = strings.Cut(rest, text)
		if !found {
			return fmt.Errorf("stdout lacks %q, or has it too early:\n%s", text, printed)
		}
	}
	return nil
}
