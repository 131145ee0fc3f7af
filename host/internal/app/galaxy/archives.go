package galaxy

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/playwarden/playwarden/host/internal/app/galaxy/artifact"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/layout"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/requirements"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/versions"
	"github.com/playwarden/playwarden/host/internal/base/atomicfile"
	"github.com/playwarden/playwarden/host/internal/base/diag"
)

// Download fills a folder with the archives of the collections that a request needs, and a requirements.yml that
// installs them without a network. It follows the lock file, and leaves that as it is.
func Download(ctx context.Context, r Request, dir string) error {
	list := filepath.Join(dir, "requirements.yml")
	if layout.Exists(list) && !listsOnlyArchives(list) {
		return diag.Errorf(diag.In(list), "a download would replace this file, which an earlier one did not write").WithHint("choose another folder with -p")
	}
	j, err := newJob(ctx, r)
	if err != nil {
		return err
	}
	defer j.close()
	c, chosen, err := j.resolve()
	if err != nil {
		return err
	}
	files := make([]string, len(chosen))
	err = j.each(len(chosen), func(i int) (err error) {
		if err = c.fetch(chosen[i]); err == nil {
			files[i], err = j.archiveOf(chosen[i])
		}
		return about(chosen[i].String(), diag.Pos{}, err)
	})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	text := "collections:\n"
	for i, one := range chosen {
		name := one.manifest.Info.FileName()
		if err := copyArchive(files[i], filepath.Join(dir, name)); err != nil {
			return err
		}
		text += "- name: " + name + "\n  version: " + one.Version() + "\n"
		j.Say("%s was downloaded successfully to %s", one, filepath.Join(dir, name))
	}
	return atomicfile.Write(list, []byte(text), 0o644)
}

func listsOnlyArchives(path string) bool {
	set, err := requirements.Load(path, nil)
	return err == nil && set.Roles == nil &&
		!slices.ContainsFunc(set.Collections, func(c requirements.Collection) bool { return c.Kind != requirements.File })
}

func copyArchive(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	return atomicfile.Replace(atomicfile.Anywhere{}, to, 0o644, func(out *os.File) error {
		_, err := io.Copy(out, in)
		return err
	})
}

// Build packs the collection in a folder into an archive in another, and returns its name and the archive's path.
func Build(dir, into string, force bool, warn diag.Warn) (name, path string, err error) {
	source, err := artifact.ReadSource(dir, warn)
	if err != nil {
		return "", "", err
	}
	if source.Info.Version == versions.Any {
		return "", "", diag.Errorf(diag.In(filepath.Join(dir, "galaxy.yml")), "an archive needs a version, such as 1.0.0")
	}
	if path = filepath.Join(into, source.Info.FileName()); layout.Exists(path) && !force {
		return "", "", diag.Errorf(diag.Pos{}, "%s already exists", path).WithHint("--force replaces it")
	}
	build, err := source.Plan(true, "", warn)
	if err != nil {
		return "", "", err
	}
	if err := os.MkdirAll(into, 0o755); err != nil {
		return "", "", err
	}
	return source.Info.FullName(), path, atomicfile.Replace(atomicfile.Anywhere{}, path, 0o644, func(f *os.File) error { return build.Pack(f) })
}
