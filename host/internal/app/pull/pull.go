// Package pull checks out a repository and runs its playbook on this machine, as ansible-pull does. Each of the two
// steps is a run of its own process, since the second reads the ansible.cfg that the first brings.
package pull

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/playwarden/playwarden/host/internal/base/diag"
)

// Options say what to pull and how to run it.
type Options struct {
	Checkout
	// Playbooks are relative to the checkout. Without any, one is chosen by the machine's name.
	Playbooks []string
	// Inventories are looked for in the checkout first.
	Inventories []string
	// Limit replaces the machine's own names.
	Limit string
	// CheckoutFlags and PlaybookFlags are passed on to the two runs.
	CheckoutFlags, PlaybookFlags []string

	OnlyIfChanged, Force, Purge bool
	// Sleep is the longest that the random wait at the start may take.
	Sleep time.Duration
	// Home holds the checkout if there is no Dir.
	Home string

	// Run runs playwarden in a folder, and returns its exit code.
	Run    func(dir string, args ...string) (int, error)
	Stdout io.Writer
	Warn   diag.Warn
}

// Pull returns the exit code of the run that decided the outcome.
func Pull(ctx context.Context, o Options) (int, error) {
	names := hostNames(ctx)
	if o.Dir == "" {
		o.Dir = filepath.Join(o.Home, "pull", names[0])
	}
	args, err := o.arguments()
	if err != nil {
		return 0, err
	}
	fmt.Fprintf(o.Stdout, "Starting the pull at %s\n", time.Now().Format(time.DateTime))
	if o.Sleep > 0 {
		pause := rand.N(o.Sleep).Truncate(time.Second)
		fmt.Fprintf(o.Stdout, "Sleeping for %s\n", pause)
		time.Sleep(pause)
	}
	_, missing := os.Stat(o.Dir)
	code, changed, err := o.checkOut(args)
	switch {
	case err != nil || code != 0 && !o.Force:
		return code, err
	case code != 0:
		o.Warn.At(diag.Pos{}, "the repository could not be updated; --force runs what is there")
	case o.OnlyIfChanged && !changed:
		fmt.Fprintln(o.Stdout, "The repository has not changed, so nothing is run.")
		return 0, nil
	}
	// A failed checkout leaves open whether the folder is a checkout at all.
	purge := o.Purge && (code == 0 || missing != nil || exists(filepath.Join(o.Dir, "."+shortNames[o.Module])))
	code, err = o.runPlaybooks(names)
	if purge {
		err = errors.Join(err, os.RemoveAll(o.Dir))
	}
	return code, err
}

func (o Options) checkOut(args string) (code int, changed bool, err error) {
	results, err := os.MkdirTemp("", "playwarden-pull-")
	if err != nil {
		return 0, false, err
	}
	defer os.RemoveAll(results)
	words := []string{"adhoc", "localhost", "--inventory=localhost,", "--connection=local", "--module-name=" + o.Module, "--args=" + args, "--tree=" + results}
	if code, err = o.Run("", append(words, o.CheckoutFlags...)...); code != 0 || err != nil {
		return code, false, err
	}
	var result struct{ Changed bool }
	data, err := os.ReadFile(filepath.Join(results, "localhost"))
	if err == nil {
		err = json.Unmarshal(data, &result)
	}
	return 0, result.Changed, err
}

func (o Options) runPlaybooks(names []string) (int, error) {
	playbooks, err := o.choosePlaybooks(names[0])
	if err != nil {
		return 0, err
	}
	limit := o.Limit
	if limit == "" {
		limit = strings.Join(slices.Concat([]string{"localhost"}, names, []string{"127.0.0.1"}), ",")
	}
	words := append([]string{"playbook", "--connection=local", "--limit=" + limit}, o.PlaybookFlags...)
	for _, source := range o.Inventories {
		if outside, err := filepath.Abs(source); err == nil && !exists(filepath.Join(o.Dir, source)) && exists(outside) {
			source = outside
		}
		words = append(words, "--inventory="+source)
	}
	return o.Run(o.Dir, append(words, playbooks...)...)
}

func (o Options) choosePlaybooks(fullName string) (paths []string, err error) {
	for _, name := range o.Playbooks {
		if !filepath.IsAbs(name) {
			name = filepath.Join(o.Dir, name)
		}
		if !exists(name) {
			return nil, fmt.Errorf("there is no playbook %s", name)
		}
		paths = append(paths, name)
	}
	if paths != nil {
		return paths, nil
	}
	short, _, _ := strings.Cut(fullName, ".")
	choices := slices.Compact([]string{fullName + ".yml", short + ".yml", "local.yml"})
	for _, name := range choices {
		if path := filepath.Join(o.Dir, name); exists(path) {
			return []string{path}, nil
		}
	}
	return nil, diag.Errorf(diag.Pos{}, "%s has none of %s", o.Dir, strings.Join(choices, ", ")).WithHint("name the playbook to run")
}

// hostNames returns the machine's names, the fully qualified one first.
func hostNames(ctx context.Context) (names []string) {
	node, err := os.Hostname()
	if err != nil {
		node = "localhost"
	}
	full := node
	if addresses, err := net.DefaultResolver.LookupHost(ctx, node); err == nil {
		known, _ := net.DefaultResolver.LookupAddr(ctx, addresses[0]) // An address need not have a name.
		for _, name := range slices.Backward(known) {
			if name = strings.TrimSuffix(name, "."); strings.Contains(name, ".") {
				full = name
			}
		}
	}
	for _, name := range []string{full, node, strings.Split(full, ".")[0], strings.Split(node, ".")[0]} {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// ExitCode returns a finished program's exit code, or the error that kept it from running.
func ExitCode(err error) (int, error) {
	if ended, ok := errors.AsType[*exec.ExitError](err); ok && ended.ExitCode() > 0 {
		return ended.ExitCode(), nil
	}
	return 0, err
}
