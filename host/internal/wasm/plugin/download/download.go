// Package download fetches a plugin's file from a URL.
package download

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/manifest"
)

const (
	timeout      = 10 * time.Minute
	maxRedirects = 10
)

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
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, source, nil)
	if err != nil {
		return nil, fmt.Errorf("that is not a URL: %w", errors.Unwrap(err))
	}
	public := *request.URL
	public.User = nil
	f := &File{Source: public.String(), Name: strings.TrimSuffix(path.Base(public.Path), ".wasm") + ".wasm"}
	if strings.ContainsAny(f.Name[:1], "./") {
		return nil, diag.Errorf(diag.In(f.Source), "the URL must end in a file's name")
	}
	if f.Content, err = read(request, hashed); err != nil {
		if inner, ok := errors.AsType[*url.Error](err); ok {
			err = inner.Err
		}
		return nil, diag.At(diag.In(f.Source), err)
	}
	return f, nil
}

func read(request *http.Request, hashed bool) ([]byte, error) {
	check := func(next *http.Request, before []*http.Request) error {
		switch u := next.URL; {
		case len(before) > maxRedirects:
			return errors.New("it redirects too often")
		case u.Scheme != "https" && u.Scheme != "http":
			return fmt.Errorf("a plugin is fetched over https, not %s", u.Scheme)
		case u.Scheme == "http" && !hashed && u.Hostname() != "localhost" && !net.ParseIP(u.Hostname()).IsLoopback():
			return diag.Errorf(diag.Pos{}, "over plain http, anybody on the way could replace the file").WithHint("use https, or give --sha256")
		}
		return nil
	}
	if err := check(request, nil); err != nil {
		return nil, err
	}
	response, err := (&http.Client{Timeout: timeout, CheckRedirect: check}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	content, err := io.ReadAll(io.LimitReader(response.Body, manifest.MaxFileSize+1))
	if len(content) > manifest.MaxFileSize {
		return nil, fmt.Errorf("a plugin has at most %d MiB", manifest.MaxFileSize>>20)
	}
	return content, err
}
