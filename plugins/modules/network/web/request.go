// Package web holds the modules that make HTTP requests: uri and get_url.
package web

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/weburl"
	"github.com/playwarden/playwarden/plugins/modules/shared/download"
	"github.com/playwarden/playwarden/plugins/modules/shared/filewrite"
	"github.com/playwarden/playwarden/plugins/modules/shared/pytext"
	"github.com/playwarden/playwarden/sdk/module"
)

// requestArgs are the options of request.yml, and those that the modules name differently.
type requestArgs struct {
	URL                 string        `json:"url"`
	Username            string        `json:"url_username"`
	Password            string        `json:"url_password"`
	ForceBasicAuth      bool          `json:"force_basic_auth"`
	Force               bool          `json:"force"`
	Headers             module.Object `json:"headers"`
	UnredirectedHeaders []string      `json:"unredirected_headers"`
	Agent               string        `json:"http_agent"`
	Timeout             int64         `json:"timeout"`
	ValidateCerts       bool          `json:"validate_certs"`
	ClientCert          string        `json:"client_cert"`
	ClientKey           string        `json:"client_key"`
	Ciphers             []string      `json:"ciphers"`
	Decompress          bool          `json:"decompress"`
	UseNetrc            bool          `json:"use_netrc"`
	UseProxy            bool          `json:"use_proxy"`
}

// request returns a GET of the task's URL. With a time, it asks only for content that is newer.
func (a *requestArgs) request(newerThan *abi.File) abi.HTTP {
	request := abi.HTTP{
		URL: a.URL, User: a.Username, Password: a.Password, Basic: a.ForceBasicAuth, Netrc: a.UseNetrc,
		Insecure: !a.ValidateCerts, Cert: a.ClientCert, Key: a.ClientKey, NoProxy: !a.UseProxy,
		TimeoutMS: a.Timeout * 1000, Decompress: a.Decompress, Redirects: abi.RedirectPost, Ciphers: a.Ciphers,
	}
	for name, value := range a.Headers.All() {
		raw, _ := value.(json.RawMessage)
		request.Headers = append(request.Headers, abi.Header{Name: name, Value: pytext.Str(raw)})
	}
	if a.ForceBasicAuth && a.unredirected("Authorization") {
		credentialsAsHeader(&request)
	}
	defaultHeader(&request, "User-Agent", a.Agent)
	if a.Force {
		defaultHeader(&request, "Cache-Control", "no-cache")
	} else if newerThan != nil && newerThan.Type == abi.Regular {
		defaultHeader(&request, "If-Modified-Since", time.Unix(0, newerThan.Mtime).UTC().Format("Mon, 02 Jan 2006 15:04:05 GMT"))
	}
	for i := range request.Headers {
		request.Headers[i].Once = a.unredirected(request.Headers[i].Name)
	}
	return request
}

func (a *requestArgs) unredirected(header string) bool {
	return slices.ContainsFunc(a.UnredirectedHeaders, func(name string) bool { return strings.EqualFold(name, header) })
}

// credentialsAsHeader turns the task's user and password, or the URL's, into a header, so that a redirect can drop it.
func credentialsAsHeader(request *abi.HTTP) {
	address := weburl.Split(request.URL)
	request.URL = address.String()
	if request.User == "" {
		request.User, request.Password = address.Credentials()
	}
	if request.User != "" {
		defaultHeader(request, "Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(request.User+":"+request.Password)))
		request.User, request.Password, request.Netrc = "", "", false
	}
}

// defaultHeader sets a header, unless the task has.
func defaultHeader(request *abi.HTTP, name, value string) {
	if !slices.ContainsFunc(request.Headers, func(h abi.Header) bool { return strings.EqualFold(h.Name, name) }) {
		request.Headers = append(request.Headers, abi.Header{Name: name, Value: value})
	}
}

// statusText returns the msg of a response.
func statusText(response *abi.HTTPResponse) string {
	if response.Status/100 != 2 {
		return download.Refusal(response)
	}
	length := response.Header("content-length")
	if length == "" {
		length = "unknown"
	}
	return "OK (" + length + " bytes)"
}

// requestFailure returns the msg for a request that got no response, in the form that playbooks search.
func requestFailure(err error) string {
	text := err.Error()
	if failed, ok := errors.AsType[*abi.Error](err); ok && failed.Errno != 0 && strings.HasPrefix(text, "dial ") {
		reason := text[strings.LastIndex(text, ": ")+2:]
		text = fmt.Sprintf("[Errno %d] %s%s", failed.Errno, strings.ToUpper(reason[:1]), reason[1:])
	}
	return "Request failed: <urlopen error " + text + ">"
}

// offeredName returns the name for a response's file in a folder. The server chooses no more than that last part.
func offeredName(response *abi.HTTPResponse) string {
	disposition := response.Header("content-disposition")
	_, parameters, err := mime.ParseMediaType(disposition)
	name := parameters["filename"]
	if err != nil { // Servers leave out the quotation marks around names that need them.
		_, name, _ = strings.Cut(disposition, "filename=")
		name, _, _ = strings.Cut(name, ";")
		name = strings.Trim(name, `" `)
	}
	if name = path.Base(name); name == "." || name == ".." || name == "/" {
		return download.FileName(response.URL)
	}
	return name
}

// landing returns where a download waits for its place in a folder: there, if the acting user may write to it.
func landing(c *module.Call, folder *abi.File) (string, error) {
	if strings.Contains(folder.Access, "w") {
		return filewrite.Join(folder.Path, "download"), nil
	}
	return download.Scratch(c, "download")
}

func secondsSince(start time.Time) int { return int(time.Since(start).Seconds()) }
