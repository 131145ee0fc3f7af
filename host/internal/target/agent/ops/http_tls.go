//go:build !noweb

package ops

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
)

// Where systems keep the certificates that they trust. The first bundle that exists is read, and every folder.
var (
	trustBundles = []string{
		"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem",
		"/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "/etc/ssl/cert.pem",
	}
	trustFolders = []string{"/etc/ssl/certs", "/etc/pki/tls/certs", "/etc/ansible"}
)

func (c *call) tlsConfig(op *abi.HTTP, host string) (config *tls.Config, err error) {
	// VerifyConnection takes the place of the usual check, which refuses a certificate that has only a common name.
	config = &tls.Config{InsecureSkipVerify: true, MinVersion: tls.VersionTLS12, Renegotiation: tls.RenegotiateOnceAsClient}
	if !op.Insecure {
		roots, err := c.roots(op.CA)
		if err != nil {
			return nil, err
		}
		config.VerifyConnection = func(state tls.ConnectionState) error {
			if err := verify(state.PeerCertificates, roots, cmp.Or(state.ServerName, host)); err != nil {
				return untrusted(err)
			}
			return nil
		}
	}
	if op.Cert != "" {
		pair, err := tls.LoadX509KeyPair(c.abs(op.Cert), c.abs(cmp.Or(op.Key, op.Cert)))
		if err != nil {
			return nil, fmt.Errorf("the client certificate cannot be used: %w", err)
		}
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &pair, nil }
	}
	config.CipherSuites, err = cipherSuites(op.Ciphers)
	return config, err
}

func verify(chain []*x509.Certificate, roots *x509.CertPool, host string) error {
	leaf := chain[0] // A handshake without one has failed by now.
	options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool(), DNSName: host}
	for _, certificate := range chain[1:] {
		options.Intermediates.AddCert(certificate)
	}
	byName := x509.Certificate{DNSNames: []string{leaf.Subject.CommonName}}
	if len(leaf.DNSNames)+len(leaf.IPAddresses) == 0 && byName.VerifyHostname(host) == nil {
		options.DNSName = ""
	}
	chains, err := leaf.Verify(options)
	if err == nil && options.DNSName == "" && slices.ContainsFunc(slices.Concat(chains...), limitsNames) {
		return leaf.VerifyHostname(host) // Those limits were not applied to the common name.
	}
	return err
}

func limitsNames(authority *x509.Certificate) bool {
	return len(authority.PermittedDNSDomains)+len(authority.ExcludedDNSDomains) > 0
}

// roots reads the trusted certificates anew each time, since an earlier task may have installed some.
func (c *call) roots(ca string) (*x509.CertPool, error) {
	pool := x509.NewCertPool()
	if ca != "" {
		if _, err := os.Stat(c.abs(ca)); err != nil {
			return nil, err
		}
		if !trustFile(pool, c.abs(ca)) && !trustFolder(pool, c.abs(ca), anyFile) {
			return nil, failure(abi.CodeFailed, "%s holds no certificate in PEM form", ca)
		}
		return pool, nil
	}
	if runtime.GOOS == "darwin" {
		return nil, nil // The system does the checking.
	}
	env := c.environment(nil)
	bundle, _ := env.get("SSL_CERT_FILE")
	folders, _ := env.get("SSL_CERT_DIR")
	trustFile(pool, c.abs(bundle))
	for _, folder := range filepath.SplitList(folders) {
		trustFolder(pool, c.abs(folder), anyFile)
	}
	found := slices.IndexFunc(trustBundles, func(path string) bool { return trustFile(pool, path) })
	for _, folder := range trustFolders {
		trustFolder(pool, folder, func(entry os.DirEntry) bool { // Links lead to what the bundle has too.
			return (found < 0 || entry.Type().IsRegular() && folder+"/"+entry.Name() != trustBundles[found]) &&
				slices.Contains([]string{".pem", ".crt", ".cer"}, filepath.Ext(entry.Name()))
		})
	}
	return pool, nil
}

func anyFile(os.DirEntry) bool { return true }

func trustFile(pool *x509.CertPool, path string) bool {
	text, err := os.ReadFile(path)
	return err == nil && pool.AppendCertsFromPEM(text)
}

func trustFolder(pool *x509.CertPool, folder string, wanted func(os.DirEntry) bool) (some bool) {
	entries, _ := os.ReadDir(folder) // One that cannot be listed adds nothing.
	for _, entry := range entries {
		some = wanted(entry) && trustFile(pool, folder+"/"+entry.Name()) || some
	}
	return some
}

// cipherSuites passes over names that it does not know, as OpenSSL does, unless it knows none.
func cipherSuites(names []string) (ids []uint16, err error) {
	for _, suite := range append(tls.CipherSuites(), tls.InsecureCipherSuites()...) {
		if slices.Contains(names, suite.Name) {
			ids = append(ids, suite.ID)
		}
	}
	if len(names) > 0 && len(ids) == 0 {
		return nil, failure(abi.CodeFailed, "none of these ciphers is available: %s", strings.Join(names, ", "))
	}
	return ids, nil
}

// untrusted gives a failed check of a certificate OpenSSL's names for it, which playbooks look for.
func untrusted(err error) error {
	if _, wrongName := errors.AsType[x509.HostnameError](err); wrongName {
		err = fmt.Errorf("%s, %w", "Hostname mismatch", err)
	}
	return fmt.Errorf("[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed: %w", err)
}
