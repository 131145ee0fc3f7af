package web

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"slices"
	"strings"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/python/charset"
	"github.com/playwarden/playwarden/internal/weburl"
	"github.com/playwarden/playwarden/plugins/modules/shared/attrs"
	"github.com/playwarden/playwarden/plugins/modules/shared/filewrite"
	"github.com/playwarden/playwarden/plugins/modules/shared/pytext"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("ansible.builtin.uri", uri) }

type uriArgs struct {
	requestArgs
	filewrite.Args
	Method          string          `json:"method"`
	Body            json.RawMessage `json:"body"`
	BodyFormat      string          `json:"body_format"`
	Src             string          `json:"src"`
	RemoteSrc       bool            `json:"remote_src"`
	Dest            string          `json:"dest"`
	ReturnContent   bool            `json:"return_content"`
	StatusCode      []int           `json:"status_code"`
	FollowRedirects string          `json:"follow_redirects"`
	Creates         string          `json:"creates"`
	Removes         string          `json:"removes"`
	CAPath          string          `json:"ca_path"`
	UnixSocket      string          `json:"unix_socket"`
}

var redirectPolicies = map[string]abi.Redirects{
	"all": abi.RedirectAll, "yes": abi.RedirectAll, "safe": abi.RedirectSafe, "urllib2": abi.RedirectPost,
}

// reservedKeys mean something in a result, so no header of a server's may set them.
var reservedKeys = []string{
	"changed", "failed", "skipped", "unreachable", "rc", "results", "diff", "warnings", "deprecations", "exception",
	"invocation", "json", "content",
}

// exchange is one run of uri.
type exchange struct {
	uriArgs
	call   *module.Call
	result *module.Result
	// dest is nil if the task saves nothing.
	dest *destination
}

func uri(c *module.Call, a uriArgs) (*module.Result, error) {
	e := &exchange{uriArgs: a, call: c, result: module.NewResult()}
	if reason, err := e.look(); err != nil {
		return nil, err
	} else if reason != "" {
		return e.result.Set("stdout", "skipped, since "+reason), nil
	}
	request, err := e.build()
	if err != nil {
		return nil, err
	}
	start := time.Now()
	reply, err := c.Do(abi.Op{HTTP: &request})
	if module.Is(err, abi.CodeTooLarge) && reply.HTTP != nil && !e.needsContent(reply.HTTP) && e.dest == nil {
		err = nil
	}
	status := -1
	var msg string
	if err != nil {
		msg = requestFailure(err)
		if e.result.Set("redirected", false).Set("url", e.URL); e.ReturnContent {
			e.result.Set("content", "")
		}
	} else {
		status, msg = reply.HTTP.Status, statusText(reply.HTTP)
		if err := e.report(&reply); err != nil {
			return e.result, err
		}
	}
	e.result.Set("status", status).Msg(msg).Set("elapsed", secondsSince(start))
	if !slices.Contains(e.StatusCode, status) {
		return e.result, module.Fail("Status code was %d and not %s: %s", status, strings.ReplaceAll(fmt.Sprint(e.StatusCode), " ", ", "), msg)
	}
	return e.result, nil
}

// look returns a reason to make no request, if there is one.
func (e *exchange) look() (reason string, err error) {
	b := e.call.Batch()
	exists := func(path string) func() bool {
		if path == "" {
			return func() bool { return false }
		}
		reply := b.Try(abi.Op{Stat: &abi.Stat{Path: path, Follow: true}})
		return func() bool { return reply.File != nil && reply.File.Type != abi.Absent }
	}
	created, removable := exists(e.Creates), exists(e.Removes)
	if e.Dest == "" {
		err = b.Send()
	} else {
		e.dest, err = openDestination(e.call, b, e.Args, e.Dest)
	}
	switch {
	case err != nil:
	case created():
		reason = "'" + e.Creates + "' exists"
	case e.Removes != "" && !removable():
		reason = "'" + e.Removes + "' does not exist"
	case e.dest != nil:
		err = e.dest.usable()
	}
	return reason, err
}

func (e *exchange) build() (request abi.HTTP, err error) {
	var old *abi.File
	if e.dest != nil {
		old = e.dest.file
	}
	request = e.request(old)
	request.Method = strings.ToUpper(e.Method)
	if request.Method == "" || strings.Trim(request.Method, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "" || strings.Contains(request.Method, " ") {
		return request, module.Fail("Parameter 'method' needs to be a single word in uppercase, like GET or POST.")
	}
	request.Redirects, request.CA, request.Socket = redirectPolicies[e.FollowRedirects], e.CAPath, e.UnixSocket
	if err := e.addBody(&request); err != nil {
		return request, err
	}
	if e.dest != nil {
		request.Beside, err = landing(e.call, e.dest.folder)
	}
	return request, err
}

func (e *exchange) addBody(request *abi.HTTP) (err error) {
	contentType := formType
	text, isText := pytext.String(e.Body)
	switch request.Data = []byte(text); {
	case e.BodyFormat == "json":
		if contentType = "application/json"; !isText && e.Src == "" {
			request.Data = pytext.Dumps(json.RawMessage(cmp.Or(string(e.Body), "null")))
		}
	case e.BodyFormat == "form-multipart":
		request.Data, contentType, err = multipart(e.Body, e.readPart)
		if errors.Is(err, errNoMapping) {
			err = module.Fail("%w", err).With(abi.KeyFinal, true)
		}
		request.Headers = slices.DeleteFunc(request.Headers, func(h abi.Header) bool { return strings.EqualFold(h.Name, "Content-Type") })
	case isText || e.Src != "":
	case e.BodyFormat == "form-urlencoded":
		request.Data, err = urlencode(e.Body)
	case pytext.IsNone(e.Body):
		return nil
	default:
		return fmt.Errorf("body is not a string, so it needs a body_format such as json")
	}
	defaultHeader(request, "Content-Type", contentType)
	switch {
	case e.Src == "" || err != nil:
	case e.RemoteSrc:
		request.From = e.Src
	default:
		request.Handle, _, err = e.source(abi.Source{Option: "src"})
	}
	return err
}

// source returns the handle and size of a file on the controller.
func (e *exchange) source(op abi.Source) (handle int, size int64, err error) {
	reply, err := e.call.Do(abi.Op{Source: &op})
	if err != nil {
		return 0, 0, err
	}
	if reply.File.Type != abi.Regular {
		return 0, 0, fmt.Errorf("%s is not a file", reply.File.Path)
	}
	return reply.File.Handle, reply.File.Size, nil
}

// readPart returns the file that a field of a multipart body names.
func (e *exchange) readPart(field, path string) (data []byte, err error) {
	if e.RemoteSrc {
		return e.call.ReadFile(path)
	}
	handle, size, err := e.source(abi.Source{Option: "body", Entry: field})
	for err == nil && int64(len(data)) < size {
		var reply abi.Reply
		if reply, err = e.call.Do(abi.Op{Read: &abi.Read{Handle: handle, Offset: int64(len(data)), Length: size}}); len(reply.Data) == 0 {
			break
		}
		data = append(data, reply.Data...)
	}
	return data, err
}

func (e *exchange) report(reply *abi.Reply) (err error) {
	response := reply.HTTP
	describeHead(e.result, response)
	// The response's URL has no user and password.
	if e.result.Set("url", e.URL).Set("redirected", response.Redirects > 0); response.Redirects > 0 || weburl.Split(e.URL).Login != "" {
		e.result.Set("url", response.URL)
	}
	if reply.Path != "" && e.needsContent(response) {
		if reply.Data, err = e.call.ReadFile(reply.Path); err != nil {
			return err
		}
	}
	if e.needsContent(response) {
		text := decode(response, reply.Data)
		if e.ReturnContent {
			e.result.Set("content", text)
		}
		if isJSON(response) && pytext.IsJSON(text) {
			e.result.Set("json", module.JSON(text))
		}
	} else if response.Status >= 400 {
		e.result.Set("body", decode(response, reply.Data))
	}
	if e.dest == nil {
		return nil
	}
	if slices.Contains(e.StatusCode, response.Status) && response.Status != statusNotModified {
		err = e.save(reply)
	}
	attrs.Describe(e.result.Set("path", e.dest.path), e.dest.file)
	return err
}

// save counts as a change even if the content is the same, as in Ansible.
func (e *exchange) save(reply *abi.Reply) error {
	if err := e.dest.name(offeredName(reply.HTTP)); err != nil {
		return err
	}
	content := abi.Write{From: reply.Path}
	if reply.Path == "" {
		content.Data = reply.Data
	}
	_, err := e.dest.replace(content)
	e.result.Changed = err == nil
	return err
}

func (e *exchange) needsContent(response *abi.HTTPResponse) bool {
	return e.ReturnContent || isJSON(response)
}

func describeHead(r *module.Result, response *abi.HTTPResponse) {
	succeeded := response.Status/100 == 2
	for _, header := range response.Headers {
		key := strings.ReplaceAll(header.Name, "-", "_")
		if slices.Contains(reservedKeys, key) || strings.HasPrefix(strings.TrimPrefix(key, "_"), "ansible_") {
			continue
		}
		// Of a repeated header, Ansible gives all values with a success, and otherwise the last.
		if r.Set(key, header.Value); succeeded {
			r.Set(key, response.Header(header.Name))
		}
		if key == "location" {
			r.Set(key, weburl.Split(response.URL).Resolve(header.Value).String())
		}
	}
	if !succeeded && len(response.Cookies) == 0 {
		return
	}
	cookies, pairs := module.NewObject(), []string{}
	for _, cookie := range response.Cookies {
		cookies.Set(cookie.Name, cookie.Value)
		pairs = append(pairs, cookie.Name+"="+cookie.Value)
	}
	r.Set("cookies", cookies).Set("cookies_string", strings.Join(pairs, "; "))
}

func isJSON(response *abi.HTTPResponse) bool {
	kind, _, _ := strings.Cut(strings.ToLower(response.Header("content-type")), ";")
	kind, _, _ = strings.Cut(kind, ",")
	_, subtype, _ := strings.Cut(strings.TrimSpace(kind), "/")
	return slices.Contains([]string{"json", "javascript"}, subtype[strings.LastIndexByte(subtype, '+')+1:])
}

// decode returns a body as text, by the character set that the server names. Bytes that do not fit it are replaced.
func decode(response *abi.HTTPResponse, body []byte) string {
	_, parameters, _ := mime.ParseMediaType(response.Header("content-type"))
	if set, err := charset.Find(cmp.Or(parameters["charset"], "utf-8")); err == nil {
		if text, err := set.Decode(body); err == nil {
			return text
		}
	}
	return strings.ToValidUTF8(string(body), "\uFFFD")
}
