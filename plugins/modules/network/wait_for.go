package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/python/pyre"
	"github.com/playwarden/playwarden/plugins/modules/shared/attrs"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("ansible.builtin.wait_for", waitFor) }

type waitArgs struct {
	Host           string   `json:"host"`
	Port           *int     `json:"port"`
	Path           *string  `json:"path"`
	SearchRegex    *string  `json:"search_regex"`
	State          string   `json:"state"`
	Timeout        int      `json:"timeout"`
	ConnectTimeout int      `json:"connect_timeout"`
	Delay          int      `json:"delay"`
	Sleep          int      `json:"sleep"`
	Msg            string   `json:"msg"`
	ExcludeHosts   []string `json:"exclude_hosts"`
	ActiveStates   []string `json:"active_connection_states"`
}

// waiter is one run of wait_for.
type waiter struct {
	waitArgs
	call     *module.Call
	port     int
	path     string
	deadline time.Time

	pattern *pyre.Regexp
	match   *pyre.Match
	// file is the path as it was last seen.
	file *abi.File
	// searched is how much of that file has been searched in vain.
	searched int64
}

func waitFor(c *module.Call, a waitArgs) (*module.Result, error) {
	start := time.Now()
	w := &waiter{waitArgs: a, call: c, port: *cmp.Or(a.Port, new(0)), path: *cmp.Or(a.Path, new(""))}
	w.deadline = start.Add(seconds(a.Timeout))
	reached, what, err := w.condition()
	if err == nil && a.Delay > 0 {
		err = c.Sleep(seconds(a.Delay))
	}
	if err != nil {
		return module.NewResult().Set("elapsed", 0), err
	}
	if reached == nil {
		err = c.Sleep(seconds(a.Timeout))
	} else {
		err = w.poll(reached, what)
	}
	result := module.NewResult().Set("elapsed", int(time.Since(start).Seconds()))
	if err == nil {
		w.report(result)
	}
	return result, err
}

func seconds(n int) time.Duration { return time.Duration(n) * time.Second }

// condition returns the test for what the task waits for, and its description. The test is nil for a plain pause.
func (w *waiter) condition() (reached func() (bool, error), what string, err error) {
	if err := w.validate(); err != nil {
		return nil, "", err
	}
	address, gone := fmt.Sprintf("%s:%d", w.Host, w.port), w.State == "stopped" || w.State == "absent"
	prefix := ""
	if w.pattern != nil {
		prefix = "search string " + *w.SearchRegex + " in "
	}
	switch {
	case w.State == "drained":
		reached, err = w.drained()
		return reached, address + " to drain", err
	case w.path != "" && gone:
		return func() (bool, error) { return !w.exists(), nil }, w.path + " to be absent.", nil
	case w.path != "":
		return w.fileReady, cmp.Or(prefix, "file ") + w.path, nil
	case w.port != 0 && gone:
		return func() (bool, error) {
			_, err := w.connect(0)
			return err != nil, nil
		}, address + " to stop.", nil
	case w.port != 0:
		return w.portReady, prefix + address, nil
	}
	return nil, "", nil
}

func (w *waiter) validate() (err error) {
	switch {
	case w.port != 0 && w.path != "":
		return errors.New("wait_for takes either port or path, and not both")
	case w.path != "" && (w.State == "stopped" || w.State == "drained"):
		return fmt.Errorf("state=%s is for a port, and not for a path", w.State)
	case w.ExcludeHosts != nil && w.State != "drained":
		return errors.New("exclude_hosts is only for state=drained")
	case w.port < 0 || w.port > 65535:
		return fmt.Errorf("%d is not a port number", w.port)
	case w.SearchRegex == nil:
		return nil
	}
	if w.pattern, err = pyre.Compile(*w.SearchRegex, pyre.Multiline|pyre.ASCII); err != nil {
		return fmt.Errorf("search_regex is not a regular expression: %w", err)
	}
	return nil
}

func (w *waiter) poll(reached func() (bool, error), what string) error {
	const shortestPause = 50 * time.Millisecond
	for {
		if done, err := reached(); done || err != nil {
			return err
		}
		// Sleep counts whole milliseconds, so one more makes sure that the deadline has passed.
		if err := w.call.Sleep(min(max(seconds(w.Sleep), shortestPause), time.Until(w.deadline)+time.Millisecond)); err != nil {
			return err
		}
		if !time.Now().Before(w.deadline) {
			return errors.New(cmp.Or(w.Msg, "Timeout when waiting for "+what))
		}
	}
}

func (w *waiter) connect(listen time.Duration) ([]byte, error) {
	patience := max(min(seconds(w.ConnectTimeout), time.Until(w.deadline)), time.Second)
	reply, err := w.call.Do(abi.Op{Connect: &abi.Connect{
		Host: w.Host, Port: w.port, TimeoutMS: patience.Milliseconds(), ListenMS: listen.Milliseconds(),
	}})
	return reply.Data, err
}

// portReady listens for longer and longer while a server keeps the connection open without saying what is awaited.
func (w *waiter) portReady() (bool, error) {
	if w.pattern == nil {
		_, err := w.connect(0)
		return err == nil, nil
	}
	for listen := 200 * time.Millisecond; ; listen = min(3*listen, time.Until(w.deadline)) {
		start := time.Now()
		said, refused := w.connect(listen)
		if refused != nil {
			return false, nil //nolint:nilerr // A closed port is what is being waited out.
		}
		if found, err := w.search(said); found || err != nil || time.Since(start) < listen || time.Now().After(w.deadline) {
			return found, err
		}
	}
}

func (w *waiter) search(data []byte) (found bool, err error) {
	w.match, err = w.pattern.Search(string(data))
	return w.match != nil, err
}

func (w *waiter) exists() bool {
	w.file, _ = w.call.Stat(w.path) // A path that cannot be looked at counts as absent, as in Ansible.
	return w.file != nil && w.file.Type != abi.Absent
}

// fileReady searches only the new end of a large file that grows, such as a log.
func (w *waiter) fileReady() (bool, error) {
	const (
		large   = 1 << 20
		overlap = 16 << 10
		piece   = 8 << 20
	)
	last := w.file
	file, err := w.call.Stat(w.path)
	if w.file = file; err != nil || file.Type == abi.Absent || w.pattern == nil {
		return err == nil && file.Type != abi.Absent, err
	}
	if last == nil || last.Inode != file.Inode || file.Size < max(w.searched, large) || file.Size == last.Size && file.Mtime != last.Mtime {
		w.searched = 0
	}
	for more := true; more; {
		offset := max(w.searched-overlap, 0)
		reply, unreadable := w.call.Do(abi.Op{Read: &abi.Read{Path: w.path, Offset: offset, Length: piece}})
		if unreadable != nil {
			break
		}
		data := reply.Data
		w.searched, more = offset+int64(len(data)), len(data) == piece
		if offset > 0 {
			data = data[bytes.IndexByte(data[:min(overlap, len(data))], '\n')+1:]
		}
		if found, err := w.search(data); found || err != nil {
			return found, err
		}
	}
	return false, nil
}

func (w *waiter) report(r *module.Result) {
	groups, named := []any{}, module.NewObject()
	orNone := func(text string, matched bool) any {
		if !matched {
			return nil
		}
		return text
	}
	if w.match != nil {
		for i := range w.pattern.Groups() {
			groups = append(groups, orNone(w.match.Group(i+1)))
		}
		for _, name := range w.pattern.GroupNames() {
			if name != "" {
				named.Set(name, orNone(w.match.Named(name)))
			}
		}
	}
	r.Set("state", w.State).Set("port", w.Port).Set("path", w.Path).Set("search_regex", w.SearchRegex)
	attrs.Describe(r.Set("match_groups", groups).Set("match_groupdict", named), w.file)
}
