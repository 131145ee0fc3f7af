// Package tool runs package managers: in a locale whose output can be parsed, with safe operands, and with patience
// for their locks.
package tool

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/sdk/module"
)

// onlyRead lists programs that take no lock and write nothing, and so may be stopped at any moment.
var onlyRead = []string{"dpkg-query", "apt-cache"}

// Exec describes a run of a package manager. It is never killed, since that leaves packages half installed.
func Exec(argv ...string) *abi.Exec {
	exec := program.Exec(argv...)
	exec.Env["LC_ALL"] = "C"
	exec.NeverKill = !slices.Contains(onlyRead, argv[0])
	return exec
}

// Op is Exec as an operation, for a batch.
func Op(argv ...string) abi.Op { return abi.Op{Exec: Exec(argv...)} }

// Ask runs a program whose exit code the caller judges.
func Ask(c *module.Call, argv ...string) (*abi.Exit, error) {
	reply, err := c.Do(Op(argv...))
	return reply.Exit, err
}

// Output runs a program that must succeed, and returns what it printed.
func Output(c *module.Call, argv ...string) (string, error) {
	exit, err := program.Do(c, Exec(argv...))
	if err != nil {
		return "", err
	}
	return string(exit.Stdout), nil
}

// WhenUnlocked runs a program again for as long as locked says that another holds its lock, for at most so many
// seconds. It returns the last run.
func WhenUnlocked(c *module.Call, exec *abi.Exec, seconds int, locked func(*abi.Exit) bool) (*abi.Exit, error) {
	deadline := time.Now().Add(time.Duration(seconds) * time.Second)
	for {
		reply, err := c.Do(abi.Op{Exec: exec})
		if err != nil || !locked(reply.Exit) || !time.Now().Before(deadline) {
			return reply.Exit, err
		}
		if err := c.Sleep(time.Second); err != nil {
			return nil, err
		}
	}
}

// Operands returns an option's values without the space around them. It refuses one that a program would take for
// an option of its own.
func Operands(option string, values ...string) ([]string, error) {
	operands := make([]string, len(values))
	for i, value := range values {
		operands[i] = strings.TrimSpace(value)
		if strings.HasPrefix(operands[i], "-") {
			return nil, fmt.Errorf("%s cannot start with a dash: %s", option, value)
		}
	}
	return operands, nil
}

// Items splits each value at its commas, and drops what is empty.
func Items(values []string) (items []string) {
	for item := range strings.SplitSeq(strings.Join(values, ","), ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// Flags are a program's options, in order.
type Flags []string

// If adds flags if they are wanted.
func (f Flags) If(wanted bool, flags ...string) Flags {
	if !wanted {
		return f
	}
	return slices.Concat(f, flags)
}

// Value adds a flag that ends with a value, unless the value is empty.
func (f Flags) Value(prefix, value string) Flags { return f.If(value != "", prefix+value) }

// Wildcards are the characters that make a name or version a pattern.
const Wildcards = "*?["

// IsPattern reports whether text has wildcards.
func IsPattern(text string) bool { return strings.ContainsAny(text, Wildcards) }

// Matches reports whether a name or version fits a shell pattern.
func Matches(pattern, text string) bool {
	if !IsPattern(pattern) {
		return pattern == text
	}
	matched, _ := path.Match(strings.ReplaceAll(pattern, "[!", "[^"), text) // A broken pattern matches nothing.
	return matched
}

// Rows splits output into lines, and those at tabs. It leaves out lines with another number of columns.
func Rows(output string, columns int) (rows [][]string) {
	for line := range strings.SplitSeq(output, "\n") {
		if row := strings.Split(line, "\t"); len(row) == columns {
			rows = append(rows, row)
		}
	}
	return rows
}

// Report puts what a program printed in a result.
func Report(r *module.Result, exit *abi.Exit) *module.Result {
	return r.Set("stdout", string(exit.Stdout)).Set("stderr", string(exit.Stderr))
}
