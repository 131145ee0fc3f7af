package galaxy

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/app/galaxy/layout"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/lock"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/repository"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/requirements"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/server"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/versions"
)

// fetchRole stages a role from its source: exactly what was pinned, if there is a pin.
func (j *job) fetchRole(r requirements.Role, pin *lock.Pin) (fresh lock.Pin, staged string, err error) {
	fresh = lock.Pin{Name: r.Name, Kind: r.Kind, Requirement: r.Key(), Version: r.Version}
	if staged, err = j.change.Stage(j.RolesDir); err != nil {
		return fresh, "", err
	}
	var file string
	checkout := repository.Checkout{Kind: r.Kind, URL: r.Source, Revision: r.Version, Dir: j.temporary(), Insecure: j.Insecure}
	switch r.Kind {
	case requirements.Folder:
		err = layout.CopyRole(r.Source, staged, j.RolesDir)
	case requirements.Git, requirements.Mercurial:
		if pin != nil {
			checkout.Revision = pin.Commit
		}
		file = j.temporary()
		if fresh.Commit, err = j.clone(checkout); err == nil {
			err = checkout.Export(j.ctx, file)
		}
	case requirements.Galaxy:
		file, err = j.downloadRole(r, pin, &fresh)
	default:
		file, fresh.SHA256, err = j.fetchArchive(j.Servers.Anonymous(), r.Source)
	}
	if err == nil && fresh.SHA256 != "" {
		err = checkBytes(pin, fresh.SHA256)
	}
	if err == nil && file != "" {
		err = layout.UnpackRole(file, staged)
	}
	if err != nil {
		return fresh, "", err
	}
	if fresh.Content, err = layout.RoleSum(staged); err != nil {
		return fresh, "", err
	}
	if pin != nil && r.Kind == requirements.Galaxy {
		fresh.Server = pin.Server // A mirror does not change the lock file.
	}
	if j.KeepRepository && fresh.Commit != "" {
		// The checkout holds nothing else that the archive did not, unless the repository marks it as not for export.
		err = os.CopyFS(staged+"/."+string(r.Kind), os.DirFS(checkout.Dir+"/."+string(r.Kind)))
	}
	return fresh, staged, err
}

func (j *job) clone(c repository.Checkout) (commit string, err error) {
	j.Say("Cloning %s", requirements.WithoutSecrets(c.URL))
	return c.Fetch(j.ctx)
}

// downloadRole gets a server's role, and fills in its version, server and checksum.
func (j *job) downloadRole(r requirements.Role, pin, fresh *lock.Pin) (file string, err error) {
	servers := j.Servers.Servers
	if pin != nil {
		if servers, err = j.Servers.ForLocked(pin.Server); err != nil {
			return "", err
		}
	}
	var from *server.Server
	found, err := askServers(j, servers, func(s *server.Server) (*server.Role, error) {
		from = s
		return s.Role(j.ctx, r.Source)
	})
	if err != nil {
		return "", err
	}
	if fresh.Server = from.URL; pin != nil {
		fresh.Version = pin.Version
	} else if fresh.Version, err = chooseRoleVersion(r, found); err != nil {
		return "", err
	}
	url := found.ArchiveURL(fresh.Version)
	if !strings.HasPrefix(url, "http") {
		return "", fmt.Errorf("%s gives a download_url that is not HTTP", from.URL)
	}
	file, fresh.SHA256, err = j.fetchArchive(from, url)
	return file, err
}

func chooseRoleVersion(r requirements.Role, found *server.Role) (string, error) {
	tags := found.Versions()
	if len(tags) == 0 && !isRange(r.Version) || r.Version != "" && (r.Version == "master" || r.Version == found.Branch) {
		return cmp.Or(r.Version, found.Branch, "master"), nil
	}
	slices.SortStableFunc(tags, versions.CompareTags)
	for _, tag := range slices.Backward(tags) {
		if meets(tag, r) {
			return tag, nil
		}
	}
	return "", fmt.Errorf("it has no version %s; %s", r.Version, offered(tags))
}

func isRange(version string) bool { return strings.IndexAny(version, "<>=!*") == 0 }

// meets reports whether a role's version is what a requirement asks for.
func meets(version string, r requirements.Role) bool {
	if !isRange(r.Version) {
		return r.Version == "" || r.Version == version
	}
	allowed, err := versions.ParseRange(r.Version)
	return err == nil && allowed.Allows(version)
}

// offered lists the newest of some versions, which are in rising order.
func offered(all []string) string {
	const most = 12
	if len(all) == 0 {
		return "there are none"
	}
	if len(all) > most {
		all = append([]string{"..."}, all[len(all)-most:]...)
	}
	return "there are " + strings.Join(all, ", ")
}
