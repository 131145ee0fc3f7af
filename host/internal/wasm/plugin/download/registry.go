package download

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os/exec"
	"strings"

	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/playwarden/playwarden/host/internal/base/diag"
)

const ociScheme = "oci://"

// openRepository returns the repository that oci://HOST/NAME[:TAG][@DIGEST] names, with Docker's stored logins.
func openRepository(ctx context.Context, source string) (*remote.Repository, error) {
	const hint = "write oci://HOST/NAME:TAG, and log in with `docker login HOST`"
	reference, ok := strings.CutPrefix(source, ociScheme)
	if server, _, _ := strings.Cut(reference, "/"); !ok || strings.Contains(server, "@") { // It may hold a password.
		return nil, diag.Errorf(diag.Pos{}, "that is not a reference to a registry").WithHint(hint)
	}
	repository, err := remote.NewRepository(reference)
	if err != nil {
		return nil, diag.Errorf(diag.Pos{}, "that is not a reference to a registry: %w", err).WithHint(hint)
	}
	logins, err := credentials.NewStoreFromDocker(credentials.StoreOptions{})
	if err != nil {
		return nil, fmt.Errorf("cannot read Docker's stored logins: %w", err)
	}
	client := &http.Client{Transport: encryptedOnly{http.DefaultTransport}}
	repository.Client = &auth.Client{
		Client: client, Cache: auth.NewCache(), Credential: credentials.Credential(logins),
		Header: http.Header{"User-Agent": {"playwarden"}},
	}
	server := &url.URL{Scheme: "https", Host: repository.Reference.Host(), Path: "/v2/"}
	repository.PlainHTTP = isLoopback(server.Hostname()) && speaksPlainHTTP(ctx, client, server)
	return repository, nil
}

// speaksPlainHTTP reports whether a server answers TLS with HTTP. Any other failure comes again with the first real request.
func speaksPlainHTTP(ctx context.Context, client *http.Client, server *url.URL) bool {
	probe, err := http.NewRequestWithContext(ctx, http.MethodHead, server.String(), nil)
	if err != nil {
		return false
	}
	response, err := client.Do(probe)
	if err == nil {
		_ = response.Body.Close() // It is empty.
	}
	return errors.Is(err, http.ErrSchemeMismatch)
}

// encryptedOnly keeps plain HTTP on this machine, wherever a registry redirects to, or sends its clients for a token.
type encryptedOnly struct{ next http.RoundTripper }

func (t encryptedOnly) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Scheme == "https" || isLoopback(r.URL.Hostname()) {
		return t.next.RoundTrip(r)
	}
	if r.Body != nil {
		_ = r.Body.Close() // The refusal is the error that matters.
	}
	return nil, fmt.Errorf("the registry leads to %s over plain http", r.URL.Host)
}

// explain places a registry's error, and adds what to do about it.
func explain(repository *remote.Repository, err error) error {
	problem := diag.At(diag.In(ociScheme+repository.Reference.String()), err)
	refusal, refused := errors.AsType[*errcode.ErrorResponse](err)
	_, untrusted := errors.AsType[x509.UnknownAuthorityError](err)
	switch {
	case untrusted:
		return problem.WithHint("add its certificate authority to the system's, or name that file in SSL_CERT_FILE")
	case errors.Is(err, exec.ErrNotFound):
		return problem.WithHint("install that credential helper, or take it out of Docker's config.json")
	case errors.Is(err, auth.ErrBasicCredentialNotFound),
		refused && (refusal.StatusCode == http.StatusUnauthorized || refusal.StatusCode == http.StatusForbidden):
		return problem.WithHint("log in with `docker login %s`", repository.Reference.Registry)
	case errors.Is(err, errdef.ErrNotFound):
		return problem.WithHint("check the name and the tag")
	case errors.Is(err, http.ErrSchemeMismatch):
		return problem.WithHint("only a registry on loopback may use plain http")
	}
	return problem
}
