package server

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/playwarden/playwarden/internal/weburl"
)

// Server is one Galaxy server. It is safe for concurrent use.
type Server struct {
	// URL has no login, and ends with a slash.
	URL string
	// written is the URL as the user wrote it, and name is the one in server_list.
	written, name string
	connection
	login login

	accessMu  sync.Mutex
	access    string
	accessEnd time.Time

	discovery sync.Once
	root      string
	apis      map[string]string
	failure   error
}

// Root returns where the server's APIs are, as ansible-galaxy records that. It is known once the server has answered.
func (s *Server) Root() string {
	if s.root == s.URL {
		return s.written
	}
	return strings.TrimSuffix(s.root, "/")
}

// api returns the URL of one version of the API. A server that lacks it has nothing to find there.
func (s *Server) api(ctx context.Context, version string) (string, error) {
	s.discovery.Do(func() { s.failure = s.discover(ctx) })
	if s.failure != nil {
		return "", s.failure
	}
	path, ok := s.apis[version]
	if !ok {
		return "", fmt.Errorf("API %s at %s: %w", version, s.URL, ErrNotFound)
	}
	return s.root + strings.Trim(path, "/") + "/", nil
}

// discover finds the API's root, which is the server's URL or api/ under that.
func (s *Server) discover(ctx context.Context) error {
	roots := []string{s.URL, s.URL + "api/"}
	if strings.HasSuffix(s.URL, "/api/") {
		roots = roots[:1]
	}
	var failure error
	for _, root := range roots {
		var answer struct {
			Versions map[string]string `json:"available_versions"`
		}
		err := s.get(ctx, root, &answer)
		if err == nil && answer.Versions != nil {
			s.root, s.apis = root, answer.Versions
			return nil
		}
		if failure == nil || err != nil && !errors.Is(err, ErrNotFound) {
			failure = cmp.Or(err, errors.New("it lists no available_versions"))
		}
		if brokeOff(err) {
			break
		}
	}
	return fmt.Errorf("cannot use the Galaxy server %s: %s", s.URL, failure.Error()) // Its 404 must not pass for a missing collection.
}

// all returns the items of every page of a list.
func all[T any](ctx context.Context, s *Server, first string) (items []T, err error) {
	const maxPages = 10_000
	for next, seen := first, map[string]bool{}; ; {
		var page struct {
			Data, Results []T
			Links         struct{ Next string }
			Next          string
			NextLink      string `json:"next_link"`
		}
		if err := s.get(ctx, next, &page); err != nil {
			if next != first {
				err = errors.New(err.Error()) // A missing page does not mean that there is no such list.
			}
			return nil, err
		}
		items, seen[next] = append(append(items, page.Data...), page.Results...), true
		link := cmp.Or(page.Links.Next, page.NextLink, page.Next)
		if link == "" {
			return items, nil
		}
		if next = weburl.Split(next).Resolve(link).String(); seen[next] || len(seen) == maxPages {
			return nil, fmt.Errorf("the pages of %s have no end", shown(first))
		}
	}
}

func (s *Server) versionsURL(ctx context.Context, collection string) (string, error) {
	api, err := s.api(ctx, "v3")
	return api + "collections/" + strings.Replace(collection, ".", "/", 1) + "/versions/", err
}

// Versions lists a collection's.
func (s *Server) Versions(ctx context.Context, collection string) ([]string, error) {
	list, err := s.versionsURL(ctx, collection)
	if err != nil {
		return nil, err
	}
	items, err := all[struct{ Version string }](ctx, s, list+"?limit=100")
	versions := make([]string, len(items))
	for i, item := range items {
		versions[i] = item.Version
	}
	return versions, err
}

// Release is one version of a collection on a server.
type Release struct {
	Server      *Server `json:"-"`
	Href        string
	DownloadURL string `json:"download_url"`
	Artifact    struct{ SHA256 string }
	Metadata    struct{ Dependencies map[string]string }
	Signatures  []map[string]any
}

// Release describes a version of a collection.
func (s *Server) Release(ctx context.Context, collection, version string) (*Release, error) {
	list, err := s.versionsURL(ctx, collection)
	if err != nil {
		return nil, err
	}
	r := &Release{Server: s}
	if err := s.get(ctx, list+url.PathEscape(version)+"/", r); err != nil {
		return nil, err
	}
	if r.DownloadURL == "" {
		return nil, fmt.Errorf("%s gives no download_url for %s %s", s.URL, collection, version)
	}
	r.DownloadURL = weburl.Split(s.root).Resolve(r.DownloadURL).String()
	return r, nil
}

// Role is a role on a server, which only says where its archives are.
type Role struct {
	ID       json.Number
	User     string `json:"github_user"`
	Repo     string `json:"github_repo"`
	Branch   string `json:"github_branch"`
	versions []roleVersion
	root     string
}

type roleVersion struct {
	Name        string
	DownloadURL string `json:"download_url"`
}

// Role looks up owner.name.
func (s *Server) Role(ctx context.Context, name string) (*Role, error) {
	dot := strings.LastIndexByte(name, '.')
	if dot < 1 {
		return nil, fmt.Errorf("%q is not a role's name on a server, which is owner.name", name)
	}
	api, err := s.api(ctx, "v1")
	if err != nil {
		return nil, err
	}
	var found struct{ Results []*Role }
	if err := s.get(ctx, api+"roles/?owner__username="+url.QueryEscape(name[:dot])+"&name="+url.QueryEscape(name[dot+1:]), &found); err != nil {
		return nil, err
	}
	if len(found.Results) == 0 || found.Results[0] == nil {
		return nil, ErrNotFound
	}
	r := found.Results[0]
	r.root = s.root
	r.versions, err = all[roleVersion](ctx, s, api+"roles/"+r.ID.String()+"/versions/?page_size=50")
	if errors.Is(err, ErrNotFound) {
		err = nil
	}
	return r, err
}

// Versions lists the role's tags.
func (r *Role) Versions() (names []string) {
	for _, v := range r.versions {
		names = append(names, v.Name)
	}
	return names
}

// ArchiveURL returns where a tag or a branch is.
func (r *Role) ArchiveURL(version string) string {
	if i := slices.IndexFunc(r.versions, func(v roleVersion) bool { return v.Name == version && v.DownloadURL != "" }); i >= 0 {
		return weburl.Split(r.root).Resolve(r.versions[i].DownloadURL).String()
	}
	return "https://github.com/" + r.User + "/" + r.Repo + "/archive/" + version + ".tar.gz"
}
