// Package download fetches a plugin's file from a URL.
package download

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/web/request"
	"github.com/playwarden/playwarden/host/internal/base/web/visit"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/manifest"
	"github.com/playwarden/playwarden/internal/weburl"
)

const timeout = 10 * time.Minute

// File is what a URL held.
type File struct {
	// Source is the URL without its user and password.
	Source string
	// Name is the last part of its path, and ends in .wasm.
	Name    string
	Content []byte
}

// Get fetches a URL. Plain HTTP is refused, unless it stays on this machine or the caller will check the file's hash.
func Get(ctx context.Context, source string, hashed bool) (*File, error) {
	at := weburl.Split(source)
	if err := at.Check(); err != nil {
		return nil, fmt.Errorf("a plugin cannot be fetched from there: %w", err)
	}
	f := &File{Source: at.String(), Name: strings.TrimSuffix(path.Base(weburl.Unescape(at.Path)), ".wasm") + ".wasm"}
	if strings.ContainsAny(f.Name[:1], "./") {
		return nil, diag.Errorf(diag.In(f.Source), "the URL must end in a file's name")
	}
	var err error
	if f.Content, err = fetch(ctx, source, hashed); err != nil {
		return nil, diag.At(diag.In(f.Source), err)
	}
	return f, nil
}

func fetch(ctx context.Context, source string, hashed bool) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	send := visit.FromHere(request.Client{}, readPlugin)
	first := &abi.HTTP{URL: source, Basic: true, Redirects: abi.RedirectSafe, Decompress: true}
	reply, err := visit.Do(ctx, first, func(ctx context.Context, op *abi.HTTP) (abi.Reply, error) {
		at := weburl.Split(op.URL)
		op.NoProxy = at.Hostname() == "localhost" || net.ParseIP(at.Hostname()).IsLoopback() // It must stay on this machine.
		if at.Scheme == "http" && !hashed && !op.NoProxy {
			return abi.Reply{}, diag.Errorf(diag.Pos{}, "over plain http, anybody on the way could replace the file").
				WithHint("use https, or give --sha256")
		}
		return send(ctx, op)
	})
	if err != nil {
		return nil, err
	}
	if status := reply.HTTP.Status; status != http.StatusOK {
		return nil, fmt.Errorf("the server answered %d %s", status, http.StatusText(status))
	}
	return reply.Data, nil
}

func readPlugin(body io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(body, manifest.MaxFileSize+1))
	if len(content) > manifest.MaxFileSize {
		return nil, fmt.Errorf("a plugin has at most %d MiB", manifest.MaxFileSize>>20)
	}
	return content, err
}
