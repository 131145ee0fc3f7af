package request

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
)

// Where systems keep the certificates that they trust. The first bundle that exists is read, and every folder.
var (
	trustBundles = []string{
		"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem",
		"/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "/etc/ssl/cert.pem",
	}
	trustFolders = []string{"/etc/ssl/certs", "/etc/pki/tls/certs", "/etc/ansible"}
)

// errUntrusted and wrongName are OpenSSL's words, which playbooks look for.
var errUntrusted = errors.New("[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed")

const wrongName = "Hostname mismatch"

func (e *exchange) tlsConfig(trusted []byte, host string) (*tls.Config, error) {
	// VerifyConnection takes the place of the usual check, which refuses a certificate that has only a common name.
	config := &tls.Config{
		ServerName: host, InsecureSkipVerify: true, MinVersion: tls.VersionTLS12, Renegotiation: tls.RenegotiateOnceAsClient,
	}
	if !e.op.Insecure {
		var roots *x509.CertPool // On macOS, nil has the system do the checking.
		if len(trusted) > 0 || runtime.GOOS != "darwin" {
			roots = x509.NewCertPool()
			roots.AppendCertsFromPEM(trusted)
		}
		config.VerifyConnection = func(state tls.ConnectionState) error {
			return untrusted(verify(state.PeerCertificates, roots, host))
		}
	}
	if e.op.Cert != "" {
		pair, err := tls.LoadX509KeyPair(e.abs(e.op.Cert), e.abs(cmp.Or(e.op.Key, e.op.Cert)))
		if err != nil {
			return nil, fmt.Errorf("the client certificate cannot be used: %w", err)
		}
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &pair, nil }
	}
	return config, nil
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

func untrusted(err error) error {
	if _, named := errors.AsType[x509.HostnameError](err); named {
		return fmt.Errorf("%w: %s, %w", errUntrusted, wrongName, err)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", errUntrusted, err)
	}
	return nil
}

// trusted returns the authorities' certificates, in PEM form. It reads them anew each time, since an earlier task may
// have installed some.
func (e *exchange) trusted() ([]byte, error) {
	if e.op.Insecure {
		return nil, nil
	}
	var all bundle
	if ca := e.abs(e.op.CA); ca != "" {
		if _, err := os.Stat(ca); err != nil {
			return nil, err
		}
		if !all.addFile(ca) && !all.addFolder(ca, anyFile) {
			return nil, fmt.Errorf("%s holds no certificate in PEM form", e.op.CA)
		}
		return all, nil
	}
	if runtime.GOOS == "darwin" {
		return nil, nil
	}
	file, _ := e.env("SSL_CERT_FILE")
	folders, _ := e.env("SSL_CERT_DIR")
	all.addFile(e.abs(file))
	for _, folder := range filepath.SplitList(folders) {
		all.addFolder(e.abs(folder), anyFile)
	}
	found := slices.IndexFunc(trustBundles, all.addFile)
	for _, folder := range trustFolders {
		all.addFolder(folder, func(entry os.DirEntry) bool { // Links lead to what the bundle has too.
			return (found < 0 || entry.Type().IsRegular() && folder+"/"+entry.Name() != trustBundles[found]) &&
				slices.Contains([]string{".pem", ".crt", ".cer"}, filepath.Ext(entry.Name()))
		})
	}
	return all, nil
}

func anyFile(os.DirEntry) bool { return true }

// bundle holds certificates in PEM form, and nothing else that their files had, such as keys.
type bundle []byte

// addFile reports whether the file had any.
func (b *bundle) addFile(path string) (some bool) {
	text, _ := os.ReadFile(path) // One that cannot be read adds nothing.
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			*b, some = append(*b, pem.EncodeToMemory(block)...), true
		}
	}
	return some
}

func (b *bundle) addFolder(folder string, wanted func(os.DirEntry) bool) (some bool) {
	entries, _ := os.ReadDir(folder) // One that cannot be listed adds nothing.
	for _, entry := range entries {
		some = wanted(entry) && b.addFile(folder+"/"+entry.Name()) || some
	}
	return some
}
