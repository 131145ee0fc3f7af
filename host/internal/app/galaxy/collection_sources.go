package galaxy

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/app/galaxy/artifact"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/lock"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/repository"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/requirements"
)

// fromSource returns the collections of a repository, an archive or a folder. Those that are locked are not fetched yet.
func (c *catalog) fromSource(wanted requirements.Collection) (found []*candidate, err error) {
	for _, pin := range c.old.Collections {
		if pin.Requirement == wanted.Key() && pin.Kind == wanted.Kind && (wanted.Name == "" || wanted.Name == pin.Name) {
			found = append(found, &candidate{pin: pin, locked: true, source: wanted})
		}
	}
	moving := slices.ContainsFunc(found, func(one *candidate) bool { return c.moves(one.pin.Name) || !wanted.Range.Allows(one.Version()) })
	if found != nil && !moving && wanted.Kind != requirements.Folder {
		return found, c.checkLocalBytes(&found[0].pin, wanted.Source)
	}
	if found, err = c.fetchSource(wanted, nil); err != nil || wanted.Name == "" {
		return found, err
	}
	one, err := pick(found, wanted.Name)
	return []*candidate{one}, err
}

func pick(found []*candidate, name string) (*candidate, error) {
	i := slices.IndexFunc(found, func(one *candidate) bool { return one.pin.Name == name })
	if i < 0 {
		return nil, fmt.Errorf("it holds %s, and not %s", found[0].pin.Name, name)
	}
	return found[i], nil
}

// fetchSource gets what a source has now, or what was pinned.
func (c *catalog) fetchSource(wanted requirements.Collection, pin *lock.Pin) ([]*candidate, error) {
	base := candidate{source: wanted, pin: lock.Pin{Kind: wanted.Kind, Requirement: wanted.Key()}}
	revision := wanted.Revision
	if pin != nil {
		revision = cmp.Or(pin.Commit, pin.SHA256)
	}
	return c.sources.get(wanted.Key()+" "+revision, func() (found []*candidate, err error) {
		switch wanted.Kind {
		case requirements.Folder:
			return c.readFolder(base, wanted.Source)
		case requirements.Git:
			if wanted.Subfolder != "" && !filepath.IsLocal(wanted.Subfolder) {
				return nil, fmt.Errorf("%q is no folder inside the repository", wanted.Subfolder)
			}
			checkout := repository.Checkout{Kind: wanted.Kind, URL: wanted.Source, Revision: revision, Dir: c.temporary(), Insecure: c.Insecure, Shallow: true}
			if base.pin.Commit, err = c.clone(checkout); err != nil {
				return nil, err
			}
			return c.readFolder(base, filepath.Join(checkout.Dir, wanted.Subfolder))
		}
		if base.file, base.pin.SHA256, err = c.fetchArchive(c.Servers.Anonymous(), wanted.Source); err != nil {
			return nil, err
		}
		if err := checkBytes(pin, base.pin.SHA256); err != nil {
			return nil, err
		}
		manifest, err := artifact.Inspect(base.file)
		base.fill(manifest)
		return []*candidate{&base}, err
	})
}

func (c *candidate) fill(m artifact.Manifest) {
	c.manifest = m
	c.pin.Name, c.pin.Version, c.pin.Content, c.pin.Dependencies = m.Info.FullName(), m.Info.Version, m.Sum, m.Info.Dependencies
}

// readFolder returns the collection in a folder, or else those in the folders directly under it.
func (c *catalog) readFolder(base candidate, top string) (found []*candidate, err error) {
	dirs := []string{top}
	if !artifact.IsSource(top) {
		entries, err := os.ReadDir(top)
		if err != nil {
			return nil, errors.New(strings.ReplaceAll(err.Error(), c.scratch, ""))
		}
		for _, entry := range entries {
			dirs = append(dirs, filepath.Join(top, entry.Name()))
		}
	}
	for _, dir := range slices.DeleteFunc(dirs, func(dir string) bool { return !artifact.IsSource(dir) }) {
		source, err := artifact.ReadSource(dir, c.Warn)
		if err != nil {
			return nil, err
		}
		one := base
		if one.build, err = source.Plan(base.pin.Kind == requirements.Folder, c.CollectionsDir, c.Warn); err != nil {
			return nil, err
		}
		one.fill(one.build.Manifest)
		found = append(found, &one)
	}
	if found == nil {
		return nil, errors.New("there is no galaxy.yml, neither there nor one folder down")
	}
	return found, nil
}

// fetch gives a candidate its archive or its build.
func (c *catalog) fetch(one *candidate) error {
	switch {
	case one.pin.Kind == requirements.Galaxy:
		return c.download(one)
	case !one.locked:
		return nil
	}
	found, err := c.fetchSource(one.source, &one.pin)
	if err != nil {
		return err
	}
	fetched, err := pick(found, one.pin.Name)
	if err == nil {
		*one = *fetched
	}
	return err
}

func (c *catalog) download(one *candidate) error {
	if err := c.describe(one); err != nil {
		return err
	}
	release := one.release
	if !strings.HasPrefix(release.DownloadURL, "http") {
		return fmt.Errorf("%s gives a download_url that is not HTTP", release.Server.URL)
	}
	file, sum, err := c.fetchArchive(release.Server, release.DownloadURL)
	if err != nil {
		return err
	}
	if one.locked {
		if err := checkBytes(&one.pin, sum); err != nil {
			return err
		}
	} else {
		one.pin.Server, one.pin.SHA256 = release.Server.URL, sum
	}
	if promised := release.Artifact.SHA256; promised != "" && promised != sum {
		return fmt.Errorf("the download has the checksum %s, and the server says that it should have %s", sum, promised)
	}
	manifest, err := artifact.Inspect(file)
	if err != nil {
		return err
	}
	if got := manifest.Info.FullName() + ":" + manifest.Info.Version; got != one.String() {
		return fmt.Errorf("the server's archive holds %s instead", got)
	}
	one.file = file
	one.fill(manifest)
	// The next install must come to the same choice as this one, which went by what the server said.
	one.pin.Dependencies = release.Metadata.Dependencies
	return nil
}

// archiveOf returns the archive of a candidate that has been fetched.
func (j *job) archiveOf(one *candidate) (string, error) {
	if one.build == nil {
		return one.file, nil
	}
	f, err := os.Create(j.temporary())
	if err != nil {
		return "", err
	}
	return f.Name(), errors.Join(one.build.Pack(f), f.Close())
}
