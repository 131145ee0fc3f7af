// Package repository fetches one revision with the user's own git or hg, so that their logins and settings apply.
package repository

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/playwarden/playwarden/host/internal/app/galaxy/requirements"
	"github.com/playwarden/playwarden/internal/printable"
	"github.com/playwarden/playwarden/internal/weburl"
)

// Checkout is a revision of a repository, in a new folder.
type Checkout struct {
	Kind requirements.Kind
	URL  string
	// Revision is a branch, a tag or a commit, or empty for the default branch.
	Revision string
	Dir      string
	// Insecure accepts any certificate.
	Insecure bool
	// Shallow leaves out the history of the default branch, which not every server can do.
	Shallow bool
}

// Fetch fills the folder, and returns the commit.
func (c Checkout) Fetch(ctx context.Context) (commit string, err error) {
	if strings.HasPrefix(c.Revision, "-") {
		return "", fmt.Errorf("%q cannot be a branch, a tag or a commit", c.Revision)
	}
	if c.Kind == requirements.Mercurial {
		return c.fetchMercurial(ctx)
	}
	// Line endings that follow the user's settings would make checksums differ between machines.
	clone := []string{"clone", "--quiet", "--no-checkout", "--origin=origin", "--config=core.autocrlf=false"}
	if c.Insecure {
		clone = append(clone, "--config=http.sslVerify=false")
	}
	if c.Shallow && c.Revision == "" {
		clone = append(clone, "--depth=1")
	}
	if _, err := c.run(ctx, "", append(clone, "--", c.URL, c.Dir)...); err != nil {
		return "", err
	}
	_, err = c.run(ctx, c.Dir, "checkout", "--quiet", "--force", cmp.Or(c.Revision, "HEAD"), "--")
	if err != nil && c.Revision != "" {
		// A clone lacks the commits that no branch or tag leads to any more, though the server may still have them.
		if _, missing := c.run(ctx, c.Dir, "fetch", "--quiet", "origin", c.Revision); missing != nil {
			return "", fmt.Errorf("%s has no branch, tag or commit %q", requirements.WithoutSecrets(c.URL), c.Revision)
		}
		_, err = c.run(ctx, c.Dir, "checkout", "--quiet", "--force", "FETCH_HEAD", "--")
	}
	if err != nil {
		return "", err
	}
	return c.run(ctx, c.Dir, "rev-parse", "HEAD")
}

func (c Checkout) fetchMercurial(ctx context.Context) (string, error) {
	clone := []string{"clone", "--quiet"}
	if c.Insecure {
		clone = append(clone, "--insecure")
	}
	if c.Revision != "" {
		clone = append(clone, "--updaterev="+c.Revision)
	}
	if _, err := c.run(ctx, "", append(clone, "--", c.URL, c.Dir)...); err != nil {
		return "", err
	}
	return c.run(ctx, c.Dir, "log", "--rev=.", "--template={node}")
}

// Export writes a tar archive of what was fetched, without the files that the repository marks as not for export.
func (c Checkout) Export(ctx context.Context, file string) error {
	args := []string{"archive", "--format=tar", "--prefix=top/", "--output=" + file, "HEAD"}
	if c.Kind == requirements.Mercurial {
		args = []string{"archive", "--type=tar", "--prefix=top/", file}
	}
	_, err := c.run(ctx, c.Dir, args...)
	return err
}

// hookVariables are set while a Git hook runs, and would point these commands at the user's own repository.
var hookVariables = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"}

func (c Checkout) run(ctx context.Context, dir string, args ...string) (string, error) {
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, string(c.Kind), args...)
	command.Dir, command.Stderr, command.WaitDelay = dir, &stderr, time.Second
	command.Env = slices.DeleteFunc(command.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(hookVariables, name)
	})
	output, err := command.Output()
	if err == nil {
		return strings.TrimSpace(string(output)), nil
	}
	said := cmp.Or(strings.TrimSpace(stderr.String()), err.Error())
	if u := weburl.Split(c.URL); u.Login != "" && strings.HasPrefix(u.Scheme, "http") {
		said = strings.ReplaceAll(said, u.Login+"@", "")
	}
	return "", fmt.Errorf("%s %s failed: %s", c.Kind, args[0], printable.Text(said))
}
