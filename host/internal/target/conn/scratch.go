package conn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"

	"golang.org/x/sys/unix"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
	"github.com/playwarden/playwarden/host/internal/target/conn/become"
)

// WithoutBecome returns the same target as its login user reaches it.
func (t *Target) WithoutBecome() *Target {
	login := *t
	login.dir, login.launch.dir, login.launch.become = cmp.Or(t.dir, t.launch.dir), "", become.Become{}
	return &login
}

// Scratch returns the acting user's private folder on the target, in which programs can be run. Each agent is asked
// once. What lies there unchanged for a month is removed, and after an hour if its name starts with "upload-".
func (t *Target) Scratch(ctx context.Context) (dir string, err error) {
	if t.inProcess() {
		return t.localScratch()
	}
	err = t.withAgent(ctx, true, func(ctx context.Context, a *agent) error {
		c := a.client
		if known := a.scratch.Load(); known != nil {
			dir = *known
			return nil
		}
		replies, err := c.Do(ctx, ops.Batch{Ops: []abi.Op{{Temp: &abi.Temp{Scratch: true, Prefix: "upload-"}}}})
		if err != nil {
			return err
		}
		if replies[0].Error != nil {
			return fmt.Errorf("the target has no private folder: %w", replies[0].Error)
		}
		dir = path.Dir(replies[0].Path)
		a.scratch.Store(new(dir))
		_, err = c.Do(ctx, ops.Batch{Ops: []abi.Op{{Remove: &abi.Remove{Path: replies[0].Path}}}})
		return err
	})
	return dir, err
}

// localScratch finds a private folder on the controller in which programs can be run.
func (t *Target) localScratch() (string, error) {
	var problems []error
	for _, place := range t.launch.places() {
		dir := t.pool.localFolder(place)
		err := ops.PrivateFolder(dir)
		if err == nil {
			err = allowsPrograms(dir)
		}
		if err == nil {
			ops.Sweep(dir)
			return dir, nil
		}
		problems = append(problems, err)
	}
	return "", errors.Join(problems...)
}

// allowsPrograms fails for a folder on a file system that is mounted noexec.
func allowsPrograms(dir string) error {
	probe, err := os.CreateTemp(dir, "upload-")
	if err != nil {
		return err
	}
	defer os.Remove(probe.Name())
	defer probe.Close()
	if probe.Chmod(0o700) != nil || unix.Access(probe.Name(), unix.X_OK) != nil {
		return fmt.Errorf("programs cannot be run in %s", dir)
	}
	return nil
}
