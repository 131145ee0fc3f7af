package galaxy

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/playwarden/playwarden/host/internal/app/galaxy/archive"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/lock"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/requirements"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/server"
	"github.com/playwarden/playwarden/host/internal/base/diag"
)

// fetchArchive returns the file of an archive's URL or path, and its checksum.
func (j *job) fetchArchive(from *server.Server, source string) (file, sum string, err error) {
	file = strings.TrimPrefix(source, "file://")
	if strings.Contains(file, "://") {
		file = j.temporary()
		if err := from.Download(j.ctx, source, file); err != nil {
			return "", "", err
		}
	}
	sum, err = archive.Sum(file)
	return file, sum, err
}

// checkBytes refuses an archive that is not the one that was pinned.
func checkBytes(pin *lock.Pin, sum string) error {
	if pin == nil || pin.SHA256 == sum {
		return nil
	}
	return diag.Errorf(diag.Pos{}, "the archive has changed since it was locked: its checksum is %s, not %s", sum, pin.SHA256).
		WithHint(`if you trust the new one, run "playwarden galaxy update %s"`, pin.Name)
}

// checkLocalBytes is checkBytes for an archive on this machine, which costs so little that it is done even when
// there is no need to unpack it.
func (j *job) checkLocalBytes(pin *lock.Pin, source string) error {
	if pin.Kind != requirements.File {
		return nil
	}
	_, sum, err := j.fetchArchive(j.Servers.Anonymous(), source)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return checkBytes(pin, sum)
}

// askServers returns the answer of the first server that has one. As in Ansible, one that fails is passed over.
func askServers[T any](j *job, servers []*server.Server, ask func(*server.Server) (T, error)) (answer T, err error) {
	var failures serverFailures
	for _, s := range servers {
		answer, err = ask(s)
		if err == nil {
			failures.warn(j.Warn)
			return answer, nil
		}
		failures.add(s, err)
	}
	return answer, failures.err()
}

// serverFailures collects why servers gave nothing.
type serverFailures struct {
	asked  []string
	errors []error
}

func (f *serverFailures) add(s *server.Server, err error) {
	f.asked = append(f.asked, s.URL)
	if err != nil && !errors.Is(err, server.ErrNotFound) {
		f.errors = append(f.errors, err)
	}
}

// warn is for when another server had the answer.
func (f *serverFailures) warn(warn diag.Warn) {
	for _, err := range f.errors {
		warn.At(diag.Pos{}, "a server was passed over: %s", err)
	}
}

// err is for when none had.
func (f *serverFailures) err() error {
	if f.errors != nil {
		return errors.Join(f.errors...)
	}
	return fmt.Errorf("%w on %s", server.ErrNotFound, strings.Join(f.asked, ", "))
}
