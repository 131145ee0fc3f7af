// Package download has the target fetch a URL for a module: http://, https:// or file://.
package download

import (
	"fmt"
	"path"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/rawtext"
	"github.com/playwarden/playwarden/internal/weburl"
	"github.com/playwarden/playwarden/sdk/module"
)

// Request returns a GET with Ansible's defaults.
func Request(address string, validateCerts bool) abi.HTTP {
	return abi.HTTP{
		URL: address, Headers: []abi.Header{{Name: "User-Agent", Value: "ansible-httpget"}}, Insecure: !validateCerts,
		Redirects: abi.RedirectPost, Netrc: true, Decompress: true, TimeoutMS: 10_000, Looks: true,
	}
}

// Bytes returns the content at a URL. It needs the capabilities network and read.
func Bytes(c *module.Call, request abi.HTTP) ([]byte, error) {
	if local, isLocal := LocalPath(request.URL); isLocal {
		return c.ReadFile(local)
	}
	reply, err := get(c, request)
	return reply.Data, err
}

// File returns the path of a file on the target with the content at a URL, whose name ends like the URL's. The engine
// removes a download when the module ends. File also needs the capability write, so it is not for check mode.
func File(c *module.Call, request abi.HTTP) (string, error) {
	if local, isLocal := LocalPath(request.URL); isLocal {
		return local, nil
	}
	var err error
	if request.Beside, err = Scratch(c, FileName(request.URL)); err != nil {
		return "", err
	}
	reply, err := get(c, request)
	return reply.Path, err
}

// Scratch returns a value for abi.HTTP's Beside that puts a download in the engine's own folder on the target.
func Scratch(c *module.Call, name string) (string, error) {
	probe, err := c.Do(abi.Op{Temp: &abi.Temp{Scratch: true}})
	if err != nil {
		return "", err
	}
	return path.Dir(probe.Path) + "/" + name, c.Remove(probe.Path)
}

func get(c *module.Call, request abi.HTTP) (abi.Reply, error) {
	reply, err := c.Do(abi.Op{HTTP: &request})
	if err != nil {
		return reply, fmt.Errorf("%s cannot be downloaded: %w", Public(request.URL), err)
	}
	if reply.HTTP.Status/100 != 2 {
		return abi.Reply{}, fmt.Errorf("%s cannot be downloaded: %s", Public(request.URL), Refusal(reply.HTTP))
	}
	return reply, nil
}

// Refusal describes a response whose status is not 2xx, in the words that playbooks look for.
func Refusal(response *abi.HTTPResponse) string {
	return fmt.Sprintf("HTTP Error %d: %s", response.Status, response.Reason)
}

// LocalPath returns the path on the target that a file:// URL names.
func LocalPath(address string) (string, bool) {
	parsed := weburl.Split(address)
	if parsed.Scheme != "file" || parsed.Host != "" && parsed.Host != "localhost" {
		return "", false
	}
	return rawtext.Escape(weburl.Unescape(parsed.Path)), true
}

// FileName returns the last part of a URL's path, as it is written there, or index.html if there is none.
func FileName(address string) string {
	address, _, _ = strings.Cut(address, "#")
	address, _, _ = strings.Cut(address, "?")
	_, address, _ = strings.Cut(address, "://")
	i := strings.LastIndexByte(address, '/')
	if name := address[i+1:]; i >= 0 && name != "" && name != "." && name != ".." {
		return name
	}
	return "index.html"
}

// Public returns a URL without its user and password, for a message.
func Public(address string) string {
	parsed := weburl.Split(address)
	if at := strings.LastIndexByte(address, '@'); at >= 0 && parsed.Scheme != "file" && parsed.Check() != nil {
		return parsed.Scheme + "://" + address[at+1:] // A password with a slash in it would pass for a port and a path.
	}
	return parsed.String()
}
