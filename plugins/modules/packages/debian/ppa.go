package debian

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/packages/pgpkey"
	"github.com/playwarden/playwarden/plugins/modules/shared/download"
	"github.com/playwarden/playwarden/plugins/modules/shared/filemode"
	"github.com/playwarden/playwarden/sdk/module"
)

// A ppa is a personal package archive on Launchpad.
type ppa struct{ owner, name, codename string }

func parsePPA(c *module.Call, repo, codename string) (*ppa, error) {
	owner, name, _ := strings.Cut(strings.TrimPrefix(repo, "ppa:"), "/")
	name = cmp.Or(strings.TrimPrefix(name, "ubuntu/"), "ppa")
	if owner == "" || strings.ContainsAny(owner+name+codename, " \t\n/#?") {
		return nil, module.Fail("Invalid repository string: %s", repo)
	}
	if codename == "" {
		release, err := c.ReadFile("/etc/os-release")
		if err != nil {
			return nil, err
		}
		_, rest, _ := strings.Cut("\n"+string(release), "\nVERSION_CODENAME=")
		line, _, _ := strings.Cut(rest, "\n")
		if codename = strings.Trim(line, `"'`); codename == "" {
			return nil, errors.New("the target's release has no codename: set codename")
		}
	}
	return &ppa{owner, name, codename}, nil
}

func (p *ppa) source() string {
	return fmt.Sprintf("deb https://ppa.launchpadcontent.net/%s/%s/ubuntu %s main", p.owner, p.name, p.codename)
}

// key fetches the key that Launchpad names for the archive, and returns the edit that makes apt trust it.
func (p *ppa) key(c *module.Call, validateCerts bool) (edit, error) {
	request := download.Request("https://api.launchpad.net/1.0/~"+p.owner+"/+archive/"+p.name, validateCerts)
	request.Headers = append(request.Headers, abi.Header{Name: "Accept", Value: "application/json"})
	data, err := download.Bytes(c, request)
	if err != nil {
		return edit{}, fmt.Errorf("failed to fetch PPA information: %w", err)
	}
	var archive struct {
		Fingerprint string `json:"signing_key_fingerprint"`
	}
	err = json.Unmarshal(data, &archive)
	fingerprint, ok := pgpkey.CleanID(archive.Fingerprint)
	if err != nil || !ok {
		return edit{}, fmt.Errorf("ppa:%s/%s has no signing key", p.owner, p.name)
	}
	key, err := receiveKey(c, "hkps://keyserver.ubuntu.com", fingerprint, validateCerts)
	if err != nil {
		return edit{}, err
	}
	files, err := readFiles(c, "/etc/apt/trusted.gpg.d/"+p.owner+"-ubuntu-"+p.name+".gpg")
	if err != nil {
		return edit{}, err
	}
	files[0].after, files[0].mode = string(key), filemode.Of(0o644)
	return files[0], nil
}

// keyserverURL turns a keyserver's address, as gpg takes it, into one for HTTP.
func keyserverURL(server string) string {
	scheme, host, found := strings.Cut(server, "://")
	if !found {
		scheme, host = "hkp", server
	}
	host = strings.TrimRight(host, "/")
	if scheme == "hkp" && !strings.Contains(host[strings.LastIndexByte(host, ']')+1:], ":") {
		host += ":11371"
	}
	return strings.Replace(scheme, "hkp", "http", 1) + "://" + host
}

// receiveKey returns a key's packets from a keyserver, which must send that key and no other.
func receiveKey(c *module.Call, server, id string, validateCerts bool) ([]byte, error) {
	data, err := download.Bytes(c, download.Request(keyserverURL(server)+"/pks/lookup?op=get&options=mr&search=0x"+id, validateCerts))
	if err != nil {
		return nil, err
	}
	keys, err := pgpkey.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("the answer of %s: %w", server, err)
	}
	genuine := pgpkey.Has(keys, id)
	for _, key := range keys {
		genuine = genuine && (!key.Primary || key == keys[0])
	}
	if !genuine {
		return nil, fmt.Errorf("%s was asked for the key %s, and sent another", server, id)
	}
	return pgpkey.Binary(data)
}
