package web

import (
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/plugins/modules/shared/download"
	"github.com/playwarden/playwarden/sdk/module"
)

var algorithms = []string{"md5", "sha1", "sha224", "sha256", "sha384", "sha512", "sha3_224", "sha3_256", "sha3_384", "sha3_512"}

// checksum is a digest in lower-case hex, with the name of its algorithm.
type checksum struct{ algorithm, digest string }

// resolveChecksum reads the option checksum, and fetches the list that it may name.
func (g *getter) resolveChecksum() (checksum, error) {
	if g.Checksum == "" {
		return checksum{}, nil
	}
	algorithm, digest, found := strings.Cut(g.Checksum, ":")
	if !found {
		return checksum{}, module.Fail("The checksum parameter has to be in format <algorithm>:<checksum>")
	}
	if algorithm = strings.ToLower(strings.TrimSpace(algorithm)); !slices.Contains(algorithms, algorithm) {
		return checksum{}, fmt.Errorf("checksum has the algorithm %q; there are %s", algorithm, strings.Join(algorithms, ", "))
	}
	if address := strings.TrimSpace(digest); strings.Contains(address, "://") {
		request := g.request(nil)
		request.URL = address
		list, err := download.Bytes(g.call, request)
		if err != nil {
			return checksum{}, err
		}
		name := download.FileName(g.URL)
		if digest = listedDigest(string(list), name); digest == "" {
			return checksum{}, module.Fail("Unable to find a checksum for file '%s' in '%s'", name, download.Public(address))
		}
	}
	digest = strings.Map(func(r rune) rune { // A digest is often pasted with spaces, colons or invisible marks.
		if '0' <= r && r <= '9' || 'a' <= r && r <= 'z' {
			return r
		}
		return -1
	}, strings.ToLower(digest))
	if digest == "" || strings.Trim(digest, "0123456789abcdef") != "" {
		return checksum{}, module.Fail("The checksum format is invalid")
	}
	return checksum{algorithm, digest}, nil
}

// listedDigest finds a file in the output of sha256sum, or of BSD's sha256. A list may also be one bare digest.
func listedDigest(list, name string) string {
	if words := strings.Fields(list); len(words) == 1 {
		return words[0]
	}
	plain := func(listed string) string { return strings.TrimLeft(listed, "* \t./") }
	for line := range strings.Lines(list) {
		line = strings.TrimSpace(line)
		if head, digest, bsd := strings.Cut(line, ") = "); bsd {
			if _, listed, _ := strings.Cut(head, " ("); plain(listed) == plain(name) {
				return digest
			}
		} else if i := strings.IndexAny(line, " \t"); i > 0 && plain(line[i:]) == plain(name) {
			return line[:i]
		}
	}
	return ""
}
