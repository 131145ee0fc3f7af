// Package testgalaxy is a Galaxy server on loopback, with as much of galaxy_ng's API as clients use: v1 for
// roles, and v3 for collections. It makes its archives without any of the engine's code.
package testgalaxy

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// pageSize is small, so that every list of some length has several pages.
const pageSize = 2

// Files maps paths to their content. One that starts with #! is executable, and "-> TARGET" is a link. A path
// that ends with a slash is a folder.
type Files map[string]string

type release struct {
	version      string
	dependencies map[string]string
	archive      []byte
}

// Server has what was added to it. Set its fields before any request is made.
type Server struct {
	*httptest.Server
	// Token, if set, must come with each request.
	Token string
	// Storage is another host, to which downloads are redirected.
	Storage *httptest.Server
	// Before may answer a request in the server's place, and reports whether it did.
	Before func(http.ResponseWriter, *http.Request) bool

	mu                 sync.Mutex
	collections, roles map[string][]release
	requests           int
}

// New starts a server. The test fails if credentials reach its storage.
func New(t testing.TB) *Server {
	s := &Server{collections: map[string][]release{}, roles: map[string][]release{}}
	mux := http.NewServeMux()
	mux.HandleFunc("/api/{$}", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, object{"available_versions": object{"v1": "v1/", "v3": "v3/"}})
	})
	mux.HandleFunc("/api/v3/collections/{rest...}", func(w http.ResponseWriter, r *http.Request) {
		moved := *r.URL
		moved.Path = index + r.PathValue("rest")
		http.Redirect(w, r, moved.String(), http.StatusFound)
	})
	mux.HandleFunc(index+"{namespace}/{name}/{rest...}", s.collection)
	mux.HandleFunc("/api/v1/roles/{$}", s.findRole)
	mux.HandleFunc("/api/v1/roles/{id}/versions/", s.roleVersions)
	mux.HandleFunc("/download/", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, s.Storage.URL+r.URL.Path+"?signature=temporary", http.StatusFound)
	})
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.requests++
		switch {
		case s.Before != nil && s.Before(w, r):
		case s.Token != "" && r.Header.Get("Authorization") != s.Token:
			http.Error(w, `{"errors": [{"status": "401", "title": "No valid credentials were given."}]}`, http.StatusUnauthorized)
		default:
			mux.ServeHTTP(w, r)
		}
	}))
	s.Storage = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Errorf("credentials reached another host, at %s", r.URL)
		}
		s.download(w, r)
	}))
	t.Cleanup(s.Close)
	t.Cleanup(s.Storage.Close)
	return s
}

const index = "/api/v3/plugin/ansible/content/published/collections/index/"

type object = map[string]any

func answer(w http.ResponseWriter, v any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(v) // The client reports what it misses.
}

// Requests returns how many there have been.
func (s *Server) Requests() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests
}

// AddCollection adds a version, or replaces it. dependencies are names and ranges in turn.
func (s *Server) AddCollection(name, version string, files Files, dependencies ...string) {
	r := release{version: version, dependencies: map[string]string{}}
	for pair := range slices.Chunk(dependencies, 2) {
		r.dependencies[pair[0]] = pair[1]
	}
	r.archive = Collection(name, version, files, r.dependencies)
	s.add(s.collections, name, r)
}

// AddRole adds a version, or replaces it. The role gets a meta file if it has none.
func (s *Server) AddRole(name, version string, files Files) {
	inside := Files{"top-" + version + "/meta/main.yml": "dependencies: []\n"}
	for path, content := range files {
		inside["top-"+version+"/"+path] = content
	}
	s.add(s.roles, name, release{version: version, archive: Tar(inside)})
}

// AddArchive adds a version of a role, or of a collection without dependencies, with these very bytes.
func (s *Server) AddArchive(name, version string, isRole bool, archive []byte) {
	to := s.collections
	if isRole {
		to = s.roles
	}
	s.add(to, name, release{version, map[string]string{}, archive})
}

func (s *Server) add(to map[string][]release, name string, r release) {
	s.mu.Lock()
	defer s.mu.Unlock()
	to[name] = append(slices.DeleteFunc(to[name], func(old release) bool { return old.version == r.version }), r)
}

// ArchiveURL returns where a role's or a collection's archive can be had without a token.
func (s *Server) ArchiveURL(name, version string) string {
	return s.Storage.URL + archivePath(name, version)
}

func archivePath(name, version string) string {
	return "/download/" + strings.Replace(name, ".", "-", 1) + "-" + version + ".tar.gz"
}

func (s *Server) download(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests++
	for _, kind := range []map[string][]release{s.collections, s.roles} {
		for name, releases := range kind {
			for _, one := range releases {
				if archivePath(name, one.version) == r.URL.Path {
					_, _ = w.Write(one.archive) // The client reports what it misses.
					return
				}
			}
		}
	}
	http.NotFound(w, r)
}

// page returns the releases that a request's offset asks for, and the link to the next ones or nil.
func page(r *http.Request, releases []release) (some []release, next any) {
	offset, _ := strconv.Atoi(r.FormValue("offset")) // The first page has none.
	end := min(offset+pageSize, len(releases))
	if end < len(releases) {
		next = fmt.Sprintf("%s?limit=%d&offset=%d", r.URL.Path, pageSize, end)
	}
	return releases[min(offset, end):end], next
}

func (s *Server) collection(w http.ResponseWriter, r *http.Request) {
	namespace, short, rest := r.PathValue("namespace"), r.PathValue("name"), strings.Trim(r.PathValue("rest"), "/")
	name := namespace + "." + short
	releases := s.collections[name]
	i := slices.IndexFunc(releases, func(one release) bool { return rest == "versions/"+one.version })
	switch {
	case releases != nil && rest == "":
		answer(w, object{"namespace": namespace, "name": short, "created_at": "2024-01-01T00:00:00Z", "updated_at": fmt.Sprint(s.requests)})
	case releases != nil && rest == "versions":
		some, next := page(r, releases)
		data := []object{}
		for _, one := range some {
			data = append(data, object{"version": one.version, "href": r.URL.Path + one.version + "/"})
		}
		answer(w, object{"meta": object{"count": len(releases)}, "links": object{"next": next}, "data": data})
	case i >= 0:
		one := releases[i]
		answer(w, object{
			"version": one.version, "href": r.URL.Path, "namespace": object{"name": namespace}, "collection": object{"name": short},
			"download_url": s.URL + archivePath(name, one.version), "artifact": object{"sha256": sum(string(one.archive)), "size": len(one.archive)},
			"metadata": object{"dependencies": one.dependencies}, "signatures": []any{},
		})
	default:
		http.Error(w, `{"errors": [{"status": "404", "code": "not_found", "title": "Not found."}]}`, http.StatusNotFound)
	}
}

func (s *Server) findRole(w http.ResponseWriter, r *http.Request) {
	owner, name := r.FormValue("owner__username"), r.FormValue("name")
	results := []object{}
	if i := slices.Index(slices.Sorted(maps.Keys(s.roles)), owner+"."+name); i >= 0 {
		results = append(results, object{"id": i + 1, "name": name, "github_user": owner, "github_repo": name, "github_branch": "main"})
	}
	answer(w, object{"count": len(results), "next": nil, "results": results})
}

func (s *Server) roleVersions(w http.ResponseWriter, r *http.Request) {
	id, _ := strconv.Atoi(r.PathValue("id")) // It is one that findRole gave.
	name := slices.Sorted(maps.Keys(s.roles))[id-1]
	some, next := page(r, s.roles[name])
	var results []object
	for _, one := range some {
		results = append(results, object{"name": one.version, "download_url": s.ArchiveURL(name, one.version)})
	}
	answer(w, object{"count": len(s.roles[name]), "next": next, "next_link": next, "results": results})
}

func sum(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

// Collection returns a collection's archive.
func Collection(name, version string, files Files, dependencies map[string]string) []byte {
	all := Files{"README.md": name + " " + version + "\n"}
	maps.Copy(all, files)
	entry := func(name, kind string, sumType, sum any) object {
		return object{"name": name, "ftype": kind, "chksum_type": sumType, "chksum_sha256": sum, "format": 1}
	}
	listed := []object{entry(".", "dir", nil, nil)}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		content := all[name]
		if folder, isFolder := strings.CutSuffix(name, "/"); isFolder {
			listed = append(listed, entry(folder, "dir", nil, nil))
			continue
		}
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			content = all[path.Join(path.Dir(name), target)]
		}
		listed = append(listed, entry(name, "file", "sha256", sum(content)))
	}
	encode := func(v any) string {
		text, _ := json.Marshal(v) // It holds only what JSON can.
		return string(text)
	}
	namespace, short, _ := strings.Cut(name, ".")
	all["FILES.json"] = encode(object{"files": listed, "format": 1})
	all["MANIFEST.json"] = encode(object{
		"collection_info":    object{"namespace": namespace, "name": short, "version": version, "dependencies": dependencies},
		"file_manifest_file": entry("FILES.json", "file", "sha256", sum(all["FILES.json"])), "format": 1,
	})
	return Tar(all)
}

// Tar returns a gzipped archive. Its bytes depend only on the files, since nothing in it is compressed.
func Tar(files Files) []byte {
	var data bytes.Buffer
	packed, _ := gzip.NewWriterLevel(&data, gzip.NoCompression) // That level exists.
	out := tar.NewWriter(packed)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		content := files[name]
		header := &tar.Header{Name: name, Mode: 0o664, Size: int64(len(content))}
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			header, content = &tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: target, Mode: 0o777}, ""
		} else if strings.HasSuffix(name, "/") {
			header.Typeflag, header.Mode = tar.TypeDir, 0o775
		} else if strings.HasPrefix(content, "#!") {
			header.Mode = 0o775
		}
		_ = out.WriteHeader(header) // Writing to memory does not fail.
		_, _ = out.Write([]byte(content))
	}
	out.Close()
	packed.Close()
	return data.Bytes()
}
