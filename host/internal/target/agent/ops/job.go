package ops

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/playwarden/playwarden/abi"
)

// order is what a job's supervisor reads from its standard input.
type order struct {
	Program program
	Job     abi.Job
	Status  string
}

// detach hands a program to a supervisor in a session of its own, and returns the name of its status file.
func (c *batchRun) detach(p program, job abi.Job) (string, error) {
	if len(c.Supervisor) == 0 {
		return "", failure(abi.CodeUnknown, "async commands need the agent")
	}
	if job.ID == "" || strings.Contains(job.ID, "/") {
		return "", failure(abi.CodeFailed, "%q cannot be a job's id", job.ID)
	}
	dir := under(c.workingDir(), c.expand(job.Dir, c.environment(nil)))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	c.Ledger.NoteJob()
	job.Remove = c.abs(job.Remove)
	o := order{Program: p, Job: job, Status: under(dir, job.ID)}
	input, err := json.Marshal(o)
	if err != nil {
		return "", err
	}
	if err := o.report(map[string]any{"started": true, "finished": false, "ansible_job_id": job.ID, "results_file": o.Status}); err != nil {
		return "", err
	}
	if err := c.startSupervisor(input); err != nil {
		os.Remove(o.Status)
		return "", err
	}
	return o.Status, nil
}

func (c *batchRun) startSupervisor(input []byte) error {
	cmd := exec.Command(c.Supervisor[0], c.Supervisor[1:]...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	_, err = stdin.Write(input)
	stdin.Close()
	go func() { _ = cmd.Wait() }() // Only to reap it: the outcome goes to the status file.
	return err
}

// Supervise runs the job that input describes, and records how it ended.
func Supervise(ctx context.Context, input io.Reader) error {
	var o order
	if err := json.NewDecoder(input).Decode(&o); err != nil {
		return err
	}
	if o.Job.Seconds > 0 {
		o.Program.Timeout = time.Duration(o.Job.Seconds) * time.Second
	}
	exit, err := o.Program.run(ctx)
	leftRunning := o.Program.NeverKill && err != nil && (ctx.Err() != nil || Describe(err).Code == abi.CodeTimeout)
	if o.Job.Remove != "" && !leftRunning {
		os.RemoveAll(o.Job.Remove)
	}
	return o.report(o.result(exit, err))
}

func (o *order) result(exit *abi.Exit, err error) map[string]any {
	result := map[string]any{}
	var given map[string]json.RawMessage
	_ = json.Unmarshal(o.Job.Result, &given) // There may be none.
	for key, value := range given {
		result[key] = value
	}
	if exit == nil {
		now := time.Now().UnixNano()
		exit = &abi.Exit{Code: max(Describe(err).Errno, 1), Start: now, End: now}
	}
	for key, data := range map[string][]byte{"stdout": exit.Stdout, "stderr": exit.Stderr} {
		if !o.Job.KeepNewlines {
			data = bytes.TrimRight(data, "\r\n")
		}
		result[key] = string(data)
	}
	const layout = "2006-01-02 15:04:05.000000"
	start, end := time.Unix(0, exit.Start), time.Unix(0, exit.End)
	took := end.Sub(start)
	result["rc"], result["start"], result["end"] = exit.Code, start.Format(layout), end.Format(layout)
	result["delta"] = fmt.Sprintf("%d:%s", took/time.Hour, time.Time{}.Add(took).Format("04:05.000000"))
	switch {
	case err != nil && Describe(err).Code == abi.CodeTimeout && o.Program.NeverKill:
		result["failed"], result["msg"] = true, "Timeout exceeded: "+err.Error()
	case err != nil && Describe(err).Code == abi.CodeTimeout:
		result["failed"], result["msg"] = true, "Timeout exceeded"
	case err != nil:
		result["failed"], result["msg"] = true, err.Error()
	case exit.Code != 0:
		result["failed"], result["msg"] = true, "non-zero return code"
	}
	return result
}

// report replaces the status file, which is private because it holds the command's output.
func (o *order) report(status map[string]any) error {
	data, err := json.Marshal(status)
	if err != nil {
		return err
	}
	c := &batchRun{ctx: context.Background()}
	return c.write(0, &abi.Write{Path: o.Status, Data: data, Attrs: abi.Attrs{Mode: new(uint32(0o600))}}, &abi.Reply{})
}
