// Package sshconfig works out what OpenSSH's client would do for a host, from its arguments and its configuration
// files. It reads plain files itself, and asks "ssh -G" when there is something to resolve.
package sshconfig

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"os"
	"os/user"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/playwarden/playwarden/host/internal/base/homedir"
	"github.com/playwarden/playwarden/internal/filestamp"
)

// Host is the configuration for one destination. Options are named as in ssh_config(5), in lower case.
type Host struct {
	// Name is the address to connect to.
	Name, User string
	Port       int
	// File is the configuration file that -F named, which also holds for a jump host.
	File string

	alias   string
	options options
	// fromSSH says that the options are what ssh -G printed.
	fromSSH bool
	// foreign, if set, says what only ssh can make sense of.
	foreign error
	stamps  map[string]filestamp.Stamp
}

// unsafeName keeps out of a ProxyCommand what a shell or ssh would act on.
var unsafeName = regexp.MustCompile("^-|[\\x00-\\x1f'\"`;&<>|(){}]|\\$.")

// Resolve returns the configuration that "ssh ARGS DESTINATION" would have.
func Resolve(ctx context.Context, executable string, args []string, destination string) (*Host, error) {
	line, err := parseArgs(args)
	if err != nil && !isStock(executable) {
		line, err = parseArgs(nil)
	}
	if err != nil {
		return nil, err
	}
	alias := destination
	if at := strings.LastIndex(destination, "@"); at >= 0 {
		alias = destination[at+1:]
		line.set("user", destination[:at])
	}
	if alias == "" || strings.ContainsAny(alias, " $\\") || unsafeName.MatchString(alias) {
		return nil, fmt.Errorf("%q cannot be a host's address", alias)
	}
	if name := line.first("user"); unsafeName.MatchString(name) {
		return nil, fmt.Errorf("%q cannot be a user's name", name)
	}
	h := &Host{Name: alias, File: line.file, alias: alias, foreign: line.foreign, stamps: line.stamps}
	if err := h.readOptions(ctx, line, executable, args, destination); err != nil {
		return nil, err
	}
	h.User, h.Port = cmp.Or(h.Text("user"), self().Username), h.Number("port", 22)
	if name := h.options.first("hostname"); name != "" && !strings.Contains(name, ":") {
		h.Name = h.Expand(name)
	} else if name != "" {
		h.Name = name // An IPv6 address may hold a "%".
	}
	h.Name = strings.Trim(h.Name, "[]")
	if !strings.Contains(h.Name, ":") { // As ssh does. An IPv6 address may name an interface.
		h.Name = strings.ToLower(h.Name)
	}
	return h, nil
}

func (h *Host) readOptions(ctx context.Context, line *commandLine, executable string, args []string, destination string) error {
	err := line.readFiles(h.alias)
	h.options = line.options
	needsSSH := errors.Is(err, errNeedsSSH) || err == nil && line.needsSSH()
	if !isStock(executable) {
		// A wrapper may not know -G, and may have flags and files of its own, so what ssh says is only a guess.
		h.foreign = fmt.Errorf("ssh_executable is %s", executable)
		if needsSSH {
			if guessed, err := askSSH(ctx, "ssh", args, destination); err == nil {
				h.options = guessed
			}
		}
		return nil
	}
	if needsSSH {
		h.fromSSH = true
		h.options, err = askSSH(ctx, executable, args, destination)
	}
	return cmp.Or(err, h.options.check())
}

// Outdated reports whether a configuration file has changed since it was read.
func (h *Host) Outdated() bool {
	for path, stamp := range h.stamps {
		if stamp.Differs(filestamp.Of(path)) {
			return true
		}
	}
	return false
}

// Persist returns how long ssh would keep an idle connection for the next command.
func (h *Host) Persist() time.Duration {
	if !h.Enabled("controlmaster", false) || !h.Enabled("controlpersist", false) || strings.EqualFold(h.options.first("controlpath"), "none") {
		return 0
	}
	return cmp.Or(h.Duration("controlpersist"), math.MaxInt64) // "yes" and 0 mean for ever.
}

// Address returns the host and port to connect to.
func (h *Host) Address() string { return net.JoinHostPort(h.Name, strconv.Itoa(h.Port)) }

// Text returns an option's value, or "" if it is unset or "none".
func (h *Host) Text(name string) string {
	if text := h.options.first(name); !strings.EqualFold(text, "none") {
		return text
	}
	return ""
}

// Words returns all of an option's values.
func (h *Host) Words(name string) []string { return h.options[name] }

// Enabled reports whether an option is anything but "no".
func (h *Host) Enabled(name string, fallback bool) bool {
	if h.options[name] == nil {
		return fallback
	}
	return !h.options.isOff(name)
}

// Number returns an option that is a number.
func (h *Host) Number(name string, fallback int) int {
	if n, err := strconv.Atoi(h.Text(name)); err == nil {
		return n
	}
	return fallback
}

// Duration returns an option that is a time, or zero.
func (h *Host) Duration(name string) time.Duration {
	d, _ := parseDuration(h.Text(name))
	return d
}

var (
	timeFormat = regexp.MustCompile(`^(\d{1,9}[smhdw]?)+$`)
	timePart   = regexp.MustCompile(`(\d+)(\D?)`)
	timeUnits  = map[string]time.Duration{
		"": time.Second, "s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour, "w": 7 * 24 * time.Hour,
	}
)

// parseDuration reads the time format of sshd_config(5), such as 90 or 1h30m.
func parseDuration(text string) (total time.Duration, ok bool) {
	text = strings.ToLower(text)
	if !timeFormat.MatchString(text) {
		return 0, text == "none"
	}
	for _, part := range timePart.FindAllStringSubmatch(text, -1) {
		n, _ := strconv.Atoi(part[1]) // One that is too large is caught below.
		total += time.Duration(n) * timeUnits[part[2]]
	}
	return max(total, 0), total >= 0
}

// Paths returns the files that an option names, or else the fallbacks, with "~", tokens and variables expanded.
func (h *Host) Paths(name string, fallback ...string) (paths []string) {
	if h.options[name] != nil {
		fallback = h.options[name]
	}
	for _, path := range fallback {
		if !strings.EqualFold(path, "none") {
			path = variable.ReplaceAllStringFunc(h.Expand(expandHome(path)), func(v string) string { return os.Getenv(v[2 : len(v)-1]) })
			paths = append(paths, path)
		}
	}
	return paths
}

var variable = regexp.MustCompile(`\$\{\w+\}`)

// Expand replaces ssh's tokens, such as %h for the host.
func (h *Host) Expand(text string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	local, _ := os.Hostname()
	short, _, _ := strings.Cut(local, ".")
	return strings.NewReplacer(
		"%%", "%", "%h", h.Name, "%p", strconv.Itoa(h.Port), "%r", h.User, "%n", h.alias, "%k", cmp.Or(h.Text("hostkeyalias"), h.alias),
		"%d", self().HomeDir, "%u", self().Username, "%i", self().Uid, "%l", local, "%L", short, "%j", h.Text("proxyjump"),
	).Replace(text)
}

// Algorithms applies an option such as Ciphers, which may add to the defaults with "+" or "^", or remove from them
// with "-". Algorithms that are not available are left out, and it is an error if none remains.
func (h *Host) Algorithms(name string, defaults, available []string) (chosen []string, err error) {
	text := h.Text(name)
	if text == "" {
		return defaults, nil
	}
	patterns := strings.Split(strings.TrimLeft(text, "+-^"), ",")
	for _, pattern := range patterns {
		for _, algorithm := range available {
			if Match(algorithm, []string{pattern}) {
				chosen = append(chosen, algorithm)
			}
		}
	}
	switch text[0] {
	case '+':
		chosen = slices.Concat(defaults, chosen)
	case '^':
		chosen = slices.Concat(chosen, defaults)
	case '-':
		chosen = slices.DeleteFunc(slices.Clone(defaults), func(algorithm string) bool { return Match(algorithm, patterns) })
	}
	if len(chosen) == 0 {
		return nil, lacks("every algorithm that " + name + " allows")
	}
	return chosen, nil
}

// self is the user who runs the engine. As for ssh, the user database decides where home is, not HOME.
var self = sync.OnceValue(func() *user.User {
	if u, err := user.Current(); err == nil {
		return u
	}
	return &user.User{Username: os.Getenv("USER"), HomeDir: os.Getenv("HOME"), Uid: strconv.Itoa(os.Getuid())}
})

// expandHome goes by the user database, not by HOME, as OpenSSH does.
func expandHome(path string) string { return homedir.ExpandWith(path, self().HomeDir) }
