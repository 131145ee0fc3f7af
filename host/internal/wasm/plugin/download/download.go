// Package download fetches a plugin's file from a URL or an OCI registry, and pushes one to a registry.
package download

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path"
	"strings"
	"time"

	"oras.land/oras-go/v2/registry"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/homedir"
	"github.com/playwarden/playwarden/host/internal/base/web/request"
	"github.com/playwarden/playwarden/host/internal/base/web/visit"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/manifest"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/signature"
	"github.com/playwarden/playwarden/internal/weburl"
)

const timeout = 10 * time.Minute

var errNotFound = errors.New("the server answered 404 Not Found")

// File is what a URL held.
type File struct {
	// Source is the URL without its user and password.
	Source  string
	Content []byte
	// Digest is that of its manifest in a registry.
	Digest string
	// Signature is nil if it has none.
	Signature []byte
}

// Options say what the caller knows of a file.
type Options struct {
	// Hashed and Signed say that the caller will check the file's hash or its signature.
	Hashed, Signed bool
	// Digest, if set, is fetched from a registry in place of the tag.
	Digest string
}

// Name returns the name of a source's file: the last part of its path, with the ending .wasm. It comes from what the
// user wrote, so that no publisher can move a new version away from its entry in the lock file, and from its key.
func Name(source string) string {
	name := weburl.Unescape(weburl.Split(source).Path)
	if reference, err := registry.ParseReference(strings.TrimPrefix(source, ociScheme)); err == nil && strings.HasPrefix(source, ociScheme) {
		name = reference.Repository
	}
	return strings.TrimSuffix(path.Base(name), ".wasm") + ".wasm"
}

// Get fetches a URL. Plain HTTP is refused, unless it stays on this machine or the caller will check the file.
func Get(ctx context.Context, source string, o Options) (*File, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if strings.HasPrefix(source, ociScheme) {
		return pull(ctx, source, o.Digest)
	}
	at := weburl.Split(source)
	if err := at.Check(); err != nil {
		return nil, fmt.Errorf("a plugin cannot be fetched from there: %w", err)
	}
	f := &File{Source: at.String()}
	if strings.ContainsAny(Name(source)[:1], "./") {
		return nil, diag.Errorf(diag.In(f.Source), "the URL must end in a file's name")
	}
	var err error
	if f.Content, err = fetch(ctx, source, o.Hashed || o.Signed); err != nil {
		return nil, diag.At(diag.In(f.Source), err)
	}
	if !o.Signed {
		return f, nil
	}
	// The signature's URL keeps the login and the query.
	address, _, _ := strings.Cut(source, "#")
	address = strings.TrimSuffix(address, at.Query) + signature.Ending + at.Query
	if f.Signature, err = fetch(ctx, address, true); err != nil && !errors.Is(err, errNotFound) {
		return nil, diag.At(diag.In(f.Source), fmt.Errorf("its signature cannot be fetched: %w", err))
	}
	return f, nil
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

func fetch(ctx context.Context, source string, hashed bool) ([]byte, error) {
	send := visit.FromHere(request.Client{Netrc: cmp.Or(os.Getenv("NETRC"), homedir.Expand("~/.netrc"))}, readPlugin)
	first := &abi.HTTP{URL: source, Basic: true, Netrc: true, Redirects: abi.RedirectSafe, Decompress: true}
	reply, err := visit.Do(ctx, first, func(ctx context.Context, op *abi.HTTP) (abi.Reply, error) {
		at := weburl.Split(op.URL)
		op.NoProxy = isLoopback(at.Hostname()) // It must stay on this machine.
		exposed := at.Scheme == "http" && !op.NoProxy
		op.Netrc = op.Netrc && !exposed // A lock file comes with a clone, and must not have a password sent in the clear.
		if exposed && !hashed {
			return abi.Reply{}, diag.Errorf(diag.Pos{}, "over plain http, anybody on the way could replace the file").
				WithHint("use https, or give --sha256 or --key")
		}
		return send(ctx, op)
	})
	if err != nil {
		return nil, err
	}
	status := reply.HTTP.Status
	refusal := diag.Errorf(diag.Pos{}, "the server answered %d %s", status, http.StatusText(status))
	switch status {
	case http.StatusOK:
		return reply.Data, nil
	case http.StatusNotFound:
		return nil, errNotFound
	case http.StatusUnauthorized, http.StatusForbidden:
		return nil, refusal.WithHint("%s", LoginHint(reply.HTTP.URL))
	}
	return nil, refusal
}

// LoginHint says how to keep a login for a URL.
func LoginHint(source string) string {
	return "for https, keep a login in ~/.netrc or $NETRC, as: machine " + weburl.Split(source).Hostname() + " login USER password PASSWORD"
}

func readPlugin(body io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(body, manifest.MaxFileSize+1))
	if len(content) > manifest.MaxFileSize {
		return nil, fmt.Errorf("a plugin has at most %d MiB", manifest.MaxFileSize>>20)
	}
	return content, err
}
