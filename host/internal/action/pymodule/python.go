package pymodule

import (
	"context"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/agent/forkserver"
	"github.com/playwarden/playwarden/host/internal/target/conn"
)

//go:embed launcher.py
var launcher string

// setup is what the launcher needs to lay out and import a module's files.
type setup struct {
	Store string          `json:"store"`
	Tree  string          `json:"tree"`
	Files json.RawMessage `json:"files"`
	// Content holds packed files by their hashes.
	Content map[string][]byte `json:"content"`
	// Preload names what a warm interpreter imports before it forks.
	Preload []string `json:"preload,omitempty"`
	Module  string   `json:"module"`
	// Mark starts the line with which the launcher says that it has not run the module. No module can guess it.
	Mark string `json:"mark"`
}

// request is what the launcher is asked to do.
type request struct {
	setup
	// kind is that of the warm interpreters that can serve it.
	kind string
	// args is JSON. Without it, the tree is only completed.
	args string
}

// runPython takes one round trip if the target has the module's files, and two if it has to ask for some. A job
// cannot ask, so it takes one more.
func (s *moduleRun) runPython(ctx context.Context) (abi.Reply, error) {
	files, err := s.library.bundle(s.Module)
	if err != nil {
		return abi.Reply{}, err
	}
	args, err := s.jsonArgs(files.version)
	if err != nil {
		return abi.Reply{}, err
	}
	r := &request{kind: files.kind, setup: setup{
		Store: path.Join(s.scratch, "python-store"), Tree: path.Join(s.scratch, "python-"+files.hash),
		Files: files.manifest, Content: map[string][]byte{}, Preload: files.preload, Module: s.Module.pythonName, Mark: rand.Text(),
	}}
	if s.job == nil {
		r.args = string(args)
	}
	for range 3 {
		reply, err := s.launch(ctx, r, nil)
		if err != nil || reply.Error != nil {
			return reply, err
		}
		_, line, marked := strings.Cut(string(reply.Exit.Stdout), r.Mark)
		if !marked {
			return reply, nil
		}
		line, _, _ = strings.Cut(line, "\n")
		missing := strings.Fields(line)
		if len(missing) == 0 && s.job != nil {
			r.args, r.Content = string(args), map[string][]byte{}
			return s.launch(ctx, r, s.job)
		}
		for _, hash := range missing {
			if file := files.byHash[hash]; file != nil {
				r.Content[hash] = file.packed()
			}
		}
	}
	return abi.Reply{}, fmt.Errorf("the files of %s do not stay in %s on the target", s.Module.name, s.scratch)
}

func (s *moduleRun) launch(ctx context.Context, r *request, job *abi.Job) (abi.Reply, error) {
	encoded, err := json.Marshal(r.setup)
	if err != nil {
		return abi.Reply{}, err
	}
	exec := &abi.Exec{Argv: slices.Concat(s.argv, []string{"-"}), Expand: true, Job: job, NeverKill: s.Module.managesPackages()}
	call := &forkserver.Call{Program: launcher, Kind: r.kind, Setup: string(encoded), Input: r.args}
	replies, err := s.Target.Do(ctx, conn.Batch{Ops: []abi.Op{{Exec: exec}}, Env: s.Env, Python: call})
	if err != nil {
		return abi.Reply{}, err
	}
	return replies[0], nil
}
