package layout

import (
	"os"
	"path/filepath"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/playwarden/playwarden/host/internal/app/galaxy/artifact"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/requirements"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/server"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/versions"
	"github.com/playwarden/playwarden/host/internal/base/bounded"
)

// CollectionsIn returns the folder that holds the namespaces, for an entry of collections_path.
func CollectionsIn(path string) string {
	if filepath.Base(path) == "ansible_collections" {
		return path
	}
	return filepath.Join(path, "ansible_collections")
}

// CollectionDir returns where namespace.name is, under what CollectionsIn gives.
func CollectionDir(root, name string) string {
	return filepath.Join(root, strings.Replace(name, ".", "/", 1))
}

// Collection is one that is installed.
type Collection struct {
	Name, Dir, Version string
	Dependencies       map[string]string
	// Content is the checksum of its manifest, if it has one.
	Content string
	// Working says that it is a link or a source, in which someone may be working.
	Working bool
}

// ReadCollection returns nil if root has none of that name.
func ReadCollection(root, name string) *Collection {
	c := &Collection{Name: name, Dir: CollectionDir(root, name), Version: versions.Any}
	if entries, _ := os.ReadDir(c.Dir); len(entries) == 0 { // What cannot be listed cannot be used.
		return nil
	}
	_, notLink := os.Readlink(c.Dir)
	c.Working = notLink == nil || Exists(filepath.Join(c.Dir, ".git"))
	if m, err := artifact.Installed(c.Dir); err == nil {
		c.Version, c.Dependencies, c.Content = m.Info.Version, m.Info.Dependencies, m.Sum
		return c
	}
	c.Working = true
	if s, _ := artifact.ReadSource(c.Dir, nil); s != nil && versions.Valid(s.Info.Version) { // A flawed galaxy.yml still tells this much.
		c.Version, c.Dependencies = s.Info.Version, s.Info.Dependencies
	}
	return c
}

// Collections returns all under root, by name.
func Collections(root string) (all []*Collection) {
	namespaces, _ := os.ReadDir(root) // What cannot be listed holds none.
	for _, namespace := range namespaces {
		entries, _ := os.ReadDir(filepath.Join(root, namespace.Name()))
		for _, entry := range entries {
			name := namespace.Name() + "." + entry.Name()
			if !requirements.IsCollectionName(name) || entry.Name() == "__pycache__" {
				continue
			}
			if c := ReadCollection(root, name); c != nil {
				all = append(all, c)
			}
		}
	}
	return all
}

// origin is GALAXY.yml, which lies beside the namespaces and says which server a collection came from.
type origin struct {
	DownloadURL   string           `yaml:"download_url"`
	FormatVersion string           `yaml:"format_version"`
	Name          string           `yaml:"name"`
	Namespace     string           `yaml:"namespace"`
	Server        string           `yaml:"server"`
	Signatures    []map[string]any `yaml:"signatures"`
	Version       string           `yaml:"version"`
	VersionURL    string           `yaml:"version_url"`
}

// OriginDir returns the folder that holds a collection's GALAXY.yml.
func OriginDir(root, name, version string) string {
	return filepath.Join(root, name+"-"+version+".info")
}

// Origins returns those folders for all versions of a collection.
func Origins(root, name string) (dirs []string) {
	entries, _ := os.ReadDir(root) // What cannot be listed holds none.
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), name+"-") && strings.HasSuffix(entry.Name(), ".info") {
			dirs = append(dirs, filepath.Join(root, entry.Name()))
		}
	}
	return dirs
}

// Server returns the URL of the server that the collection came from, or "".
func (c *Collection) Server() string {
	var o origin
	data, _ := bounded.ReadFile(filepath.Join(OriginDir(filepath.Dir(filepath.Dir(c.Dir)), c.Name, c.Version), "GALAXY.yml"))
	_ = yaml.Unmarshal(data, &o) // Without the file, the server is unknown.
	return o.Server
}

// WriteOrigin makes the folder dir, with GALAXY.yml in it.
func WriteOrigin(dir string, info artifact.Info, r *server.Release) error {
	data, err := yaml.Marshal(origin{
		DownloadURL: r.DownloadURL, FormatVersion: "1.0.0", Name: info.Name, Namespace: info.Namespace,
		Server: r.Server.Root(), Signatures: r.Signatures, Version: info.Version, VersionURL: r.Href,
	})
	if err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "GALAXY.yml"), data, 0o644)
}
