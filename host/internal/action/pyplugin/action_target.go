package pyplugin

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/target/conn"
	"github.com/playwarden/playwarden/internal/rawtext"
)

// This file is the other side of an action plugin's connection. As in Ansible, transfers are the login user's.

func (r *actionRun) acting(become bool) *conn.Target {
	if become {
		return r.target
	}
	return r.target.WithoutBecome()
}

// do carries out one operation, and makes an error of its failure.
func (r *actionRun) do(target *conn.Target, batch conn.Batch) (abi.Reply, error) {
	replies, err := target.Do(r.ctx, batch)
	if err != nil {
		return abi.Reply{}, err
	}
	if replies[0].Error != nil {
		return abi.Reply{}, replies[0].Error
	}
	return replies[0], nil
}

// exec runs a command line, and returns its exit code and its two outputs.
func (r *actionRun) exec(q question) (any, error) {
	command := &abi.Exec{Argv: []string{"/bin/sh", "-c", rawtext.Escape(bytesOf(q.subject))}, Stdin: []byte(bytesOf(q.options.Value("stdin")))}
	reply, err := r.do(r.acting(value.Truth(q.options.Value("become"))), conn.Batch{Ops: []abi.Op{{Exec: command}}})
	if err != nil {
		return nil, err
	}
	exit := reply.Exit
	r.renderer.note(string(exit.Stdout))
	r.renderer.note(string(exit.Stderr))
	return value.NewList(exit.Code, value.Bytes(exit.Stdout), value.Bytes(exit.Stderr)), nil
}

func (r *actionRun) put(local, remote string) error {
	_, err := r.do(r.acting(false), conn.Batch{
		Ops:     []abi.Op{{Write: &abi.Write{Path: rawtext.Escape(remote), Handle: 1}}},
		Content: func(int) (io.ReadCloser, error) { return os.Open(local) },
	})
	if err != nil {
		return fmt.Errorf("cannot send %s to %s: %w", local, remote, err)
	}
	return nil
}

// mostNoted is the size up to which a fetched file is remembered as a target's text. No template is larger.
const mostNoted = 16 << 20

func (r *actionRun) fetch(remote, local string) error {
	if err := r.download(r.acting(false), remote, local); err != nil {
		return err
	}
	file, err := os.Open(local)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, mostNoted))
	r.renderer.note(string(text))
	return err
}

// download leaves the local file as it was, unless all of the remote one comes.
func (r *actionRun) download(target *conn.Target, remote, local string) error {
	partial, err := os.CreateTemp(filepath.Dir(local), ".playwarden-*")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	err = errors.Join(target.Download(r.ctx, rawtext.Escape(remote), partial), partial.Close())
	if err != nil {
		return fmt.Errorf("cannot read %s on the target: %w", remote, err)
	}
	return os.Rename(partial.Name(), local)
}
