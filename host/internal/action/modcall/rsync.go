package modcall

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/homedir"
	"github.com/playwarden/playwarden/host/internal/format/datafile"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

// relayShell is the remote shell that rsync is given. It reports the command that it was asked to run, and then
// only passes bytes between rsync and the descriptors of ops.Extra.
const relayShell = `--rsh=/bin/sh -c 'shift; printf "%s\000" "$#" "$@" >&3; exec 5<&0; cat <&5 >&3 & exec cat <&4' sh`

// transfer is one Rsync operation. The near rsync has the user's path, and the far one is its server.
type transfer struct {
	*callState
	op        *abi.Rsync
	near, far *conn.Target
	flags     []string
}

func (s *callState) rsync(ctx context.Context, op *abi.Rsync) (reply abi.Reply, err error) {
	// A second transfer could follow a link that the first one brought.
	if s.synchronized {
		return reply, s.overstep("asked for the operation rsync twice")
	}
	s.synchronized = true
	t := &transfer{callState: s, op: op, near: s.Target, far: cmp.Or(s.Origin, s.Target)}
	if s.Origin == nil && !s.Target.Local() || s.Target.Local() && !t.far.Local() {
		t.near = s.Target.Controller(s.Dir)
	}
	if t.far.Local() && !t.near.Local() { // The module would choose the controller's path, and its program.
		return reply, errors.New("a task of the controller cannot have a delegate run rsync; run the task on that host, with the opposite mode")
	}
	if t.flags, err = s.rsyncFlags(op); err != nil {
		return reply, err
	}
	nearPath, err := t.nearPath(ctx)
	if err != nil {
		return reply, err
	}
	if op.Pull && t.near.Local() {
		s.distrust(nearPath)
	}
	farPath, err := t.pathOn(ctx, t.far, op.Path)
	if err != nil {
		return reply, err
	}
	if t.near.SameMachine(t.far) {
		argv := t.command(nearPath, farPath)
		replies, err := s.do(ctx, []abi.Op{{Exec: &abi.Exec{Argv: argv}}})
		if err != nil {
			return reply, err
		}
		replies[0].Paths = argv
		return replies[0], nil
	}
	farPath = "target:" + farPath
	if op.Program != "" {
		t.flags = append(t.flags, "--rsync-path="+op.Program)
	}
	guarded := op.Pull && t.near.Local() && !isLink(nearPath)
	// Paths travel inside rsync's protocol, so no shell reads them. The first flag is repeated at no harm, and is
	// the one that a user's last flag takes if it lacks its value.
	reply, err = t.relay(ctx, t.command(nearPath, farPath, "--blocking-io", "--blocking-io", "--protect-args", relayShell))
	reply.Paths = t.command(nearPath, farPath)
	if guarded && isLink(nearPath) {
		problem := fmt.Errorf("%s on the target is a link, which would lead later writes out of %s; pull it into a folder", op.Path, nearPath)
		return abi.Reply{}, errors.Join(problem, os.Remove(filepath.Clean(nearPath)))
	}
	return reply, err
}

func isLink(path string) bool {
	info, err := os.Lstat(filepath.Clean(path))
	return err == nil && info.Mode().Type() == fs.ModeSymlink
}

func (t *transfer) command(nearPath, farPath string, extra ...string) []string {
	paths := []string{nearPath, farPath}
	if t.op.Pull {
		slices.Reverse(paths)
	}
	return slices.Concat([]string{"rsync"}, t.flags, extra, paths)
}

// nearPath keeps a final slash and any /./ of the user's path, which both mean something to rsync.
func (t *transfer) nearPath(ctx context.Context) (string, error) {
	given, use, err := t.controllerPath(t.op.Option, t.op.Pull)
	switch {
	case err != nil:
		return "", err
	case !t.near.Local():
		return t.pathOn(ctx, t.near, given)
	case given == "":
		return "", diag.Errorf(t.argPos(t.op.Option), "%s is empty", t.op.Option)
	}
	given = homedir.Expand(given)
	found, _ := datafile.Find(t.SearchPath, use.Folder, given)
	if found == "" && !t.op.Pull {
		if _, err := t.locate(t.op.Option, ""); err != nil {
			return "", err
		}
	}
	clean := filepath.Clean(given)
	switch {
	case filepath.IsAbs(given):
		return given, nil
	case found == "":
		return operand(t.Dir + "/" + given), nil
	case strings.HasSuffix(found, "/"+clean):
		return operand(strings.TrimSuffix(found, clean) + given), nil
	case strings.HasSuffix(given, "/") || slices.Contains([]string{".", ".."}, filepath.Base(given)):
		found += "/"
	}
	return operand(found), nil
}

// pathOn has a machine expand ~ and $NAME in a path of its own.
func (t *transfer) pathOn(ctx context.Context, machine *conn.Target, path string) (string, error) {
	if path == "" {
		return "", errors.New("rsync cannot use an empty path")
	}
	if strings.HasPrefix(path, "~") || strings.Contains(path, "$") {
		replies, err := machine.Do(ctx, conn.Batch{Ops: []abi.Op{{Expand: &abi.Expand{Text: path}}}, Env: t.Env})
		if err != nil {
			return "", err
		}
		path = cmp.Or(replies[0].Path, path)
	}
	return operand(path), nil
}

// operand returns a path in a form that rsync takes neither for a flag nor for another host's.
func operand(path string) string {
	if first, _, _ := strings.Cut(path, "/"); strings.HasPrefix(first, "-") || strings.Contains(first, ":") {
		return "./" + path
	}
	return path
}

// relay runs the near rsync, starts the server that it asks for on the far machine, and joins the two.
func (t *transfer) relay(ctx context.Context, argv []string) (abi.Reply, error) {
	fromNear, nearOut := io.Pipe()
	nearIn, toNear := io.Pipe()
	serving, stopServing := context.WithCancel(ctx)
	defer stopServing()
	var (
		served   abi.Reply
		serveErr error
		done     = make(chan struct{})
	)
	go func() {
		defer close(done)
		served, serveErr = t.serveFar(serving, bufio.NewReader(fromNear), toNear)
		toNear.Close()
		_, _ = io.Copy(io.Discard, fromNear) // The near rsync must get to the end of its input, and say why it failed.
	}()
	reply, err := t.near.Attach(ctx, conn.Attachment{Exec: &abi.Exec{Argv: argv}, Env: t.Env, Wiring: ops.Extra, In: nearIn, Out: nearOut})
	nearOut.Close()
	nearIn.Close()
	if err != nil {
		stopServing()
	}
	<-done
	switch {
	case err != nil || serveErr != nil:
		return abi.Reply{}, cmp.Or(err, serveErr)
	case reply.Error != nil:
		return abi.Reply{}, fmt.Errorf("rsync cannot be run on the controller, or on the task's delegate: %s", reply.Error.Message)
	case served.Exit != nil:
		reply.Exit.Code = cmp.Or(served.Exit.Code, reply.Exit.Code)
		reply.Exit.Stderr = append(served.Exit.Stderr, reply.Exit.Stderr...)
	}
	return reply, nil
}

// serveFar runs rsync's server. It does nothing if the near rsync ends without asking for one.
func (t *transfer) serveFar(ctx context.Context, in *bufio.Reader, out io.Writer) (abi.Reply, error) {
	words := readCommand(in)
	if len(words) < 2 {
		return abi.Reply{}, nil
	}
	// A delegate does not get to choose what runs on the task's host.
	named := slices.Contains(t.flags, "--rsync-path="+words[0]) || slices.Contains(t.flags, "--rsync-path") && slices.Contains(t.flags, words[0])
	if words[0] != "rsync" && !named || words[1] != "--server" {
		return abi.Reply{}, fmt.Errorf("rsync asked to run %q on the target", words[0])
	}
	if words[0] != "rsync" {
		words = append([]string{"/bin/sh", "-c", words[0] + ` "$@"`, "sh"}, words[1:]...)
	}
	reply, err := t.far.Attach(ctx, conn.Attachment{Exec: &abi.Exec{Argv: words}, Wiring: ops.Standard, In: in, Out: out})
	if err == nil && reply.Exit == nil {
		err = fmt.Errorf("rsync cannot be run on the target: %s", reply.Error.Message)
	}
	return reply, err
}

// readCommand reads what relayShell reports: a count and so many words, each ended by a zero byte.
func readCommand(in *bufio.Reader) (words []string) {
	const maxWords = 256
	for count := -1; count != len(words); {
		word, err := in.ReadSlice(0)
		if err != nil {
			return nil
		}
		if text := string(word[:len(word)-1]); count >= 0 {
			words = append(words, text)
		} else if count, err = strconv.Atoi(text); err != nil || count < 0 || count > maxWords {
			return nil
		}
	}
	return words
}
