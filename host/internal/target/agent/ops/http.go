//go:build !noweb

package ops

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
)

// http makes one request. Redirects and challenges are the engine's to answer, so that it sees every host.
func (c *call) http(index int, op *abi.HTTP, reply *abi.Reply) error {
	request, err := c.request(op)
	if err != nil {
		return err
	}
	transport, err := c.transport(op, request)
	if err != nil {
		return err
	}
	if err := c.attachBody(request, index, op); err != nil {
		return err
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return networkError(err)
	}
	defer response.Body.Close()
	_, reason, _ := strings.Cut(response.Status, " ")
	reply.HTTP = &abi.HTTPResponse{Status: response.StatusCode, Reason: reason, URL: op.URL, Headers: headersOf(response)}
	err = c.receive(op, response, reply)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return failure(abi.CodeFailed, "the response broke off after %d bytes", reply.HTTP.Size)
	}
	return networkError(err)
}

func (c *call) request(op *abi.HTTP) (*http.Request, error) {
	request, err := http.NewRequestWithContext(c.ctx, cmp.Or(op.Method, http.MethodGet), op.URL, nil)
	if err != nil {
		return nil, err
	}
	for _, header := range op.Headers {
		request.Header.Add(header.Name, header.Value)
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	if request.Header.Get("Accept-Encoding") == "" {
		request.Header.Set("Accept-Encoding", "identity")
	}
	if op.Netrc {
		if user, password, found := c.netrc(request.URL.Hostname()); found {
			request.SetBasicAuth(user, password)
		}
	}
	return request, nil
}

// attachBody gives a request its body, and the length, since many servers take no chunks.
func (c *call) attachBody(request *http.Request, index int, op *abi.HTTP) (err error) {
	var file *os.File
	switch {
	case op.Handle != 0:
		file, err = c.spool(index)
	case op.From != "":
		file, err = Open(c.Dir, op.From)
	default:
		if len(op.Data) > 0 {
			request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(op.Data)), int64(len(op.Data))
		}
		return nil
	}
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = failure(abi.CodeFailed, "%s is not a regular file", op.From)
	}
	if err != nil || info.Size() == 0 {
		file.Close()
		return err
	}
	request.Body, request.ContentLength = file, info.Size() // The transport closes it.
	return nil
}

// spool returns a handle's content as a file without a name.
func (c *call) spool(index int) (*os.File, error) {
	content, err := c.Content(index)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	file, err := os.CreateTemp(c.tempDir(), ".playwarden-")
	if err != nil {
		return nil, err
	}
	if err = cmp.Or(os.Remove(file.Name()), Copy(c.ctx, file, content)); err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

func (c *call) transport(op *abi.HTTP, request *http.Request) (t *http.Transport, err error) {
	const maxHead = 1 << 20
	timeout := milliseconds(op.TimeoutMS)
	t = &http.Transport{DisableKeepAlives: true, DisableCompression: true, MaxResponseHeaderBytes: maxHead}
	t.DialContext = func(ctx context.Context, _, address string) (conn net.Conn, err error) {
		if op.Socket != "" {
			conn, err = (&net.Dialer{Timeout: timeout}).DialContext(ctx, "unix", c.abs(op.Socket))
		} else {
			conn, err = c.dial(ctx, address, timeout)
		}
		if err != nil || timeout == 0 {
			return conn, err
		}
		return watchedConn{conn, timeout}, nil
	}
	if !op.NoProxy && op.Socket == "" {
		proxy, err := proxyFor(request.URL, c.environment(nil))
		if err != nil {
			return nil, err
		}
		t.Proxy = http.ProxyURL(proxy)
	}
	if request.URL.Scheme == "https" {
		t.TLSClientConfig, err = c.tlsConfig(op, request.URL.Hostname())
	}
	return t, err
}

func headersOf(response *http.Response) (headers []abi.Header) {
	all := response.Header
	// net/http takes these two out.
	if len(response.TransferEncoding) > 0 {
		all["Transfer-Encoding"] = response.TransferEncoding
	}
	if response.Close && all["Connection"] == nil && response.ProtoAtLeast(1, 1) {
		all.Set("Connection", "close")
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		for _, value := range all[name] {
			headers = append(headers, abi.Header{Name: strings.ToLower(name), Value: value})
		}
	}
	return headers
}

// receive reads a response's body into the place that the operation asks for.
func (c *call) receive(op *abi.HTTP, response *http.Response, reply *abi.Reply) (err error) {
	var body io.Reader = response.Body
	if op.Decompress && strings.EqualFold(response.Header.Get("Content-Encoding"), "gzip") {
		if body, err = gzip.NewReader(body); errors.Is(err, io.EOF) {
			body = http.NoBody
		} else if err != nil {
			return failure(abi.CodeFailed, "the response cannot be decompressed: %v", err)
		}
	}
	tally := &tally{size: &reply.HTTP.Size}
	for _, name := range op.Checksums {
		if digests[name] == nil {
			return failure(abi.CodeFailed, "there is no checksum %q", name)
		}
		tally.digests = append(tally.digests, digests[name]())
	}
	body = io.TeeReader(body, tally)
	switch succeeded := response.StatusCode/100 == 2; {
	case succeeded && op.Beside != "":
		reply.Path, err = c.saveBeside(op.Beside, body)
	case succeeded && op.Discard:
		err = Copy(c.ctx, io.Discard, body)
	default:
		if reply.Data, err = io.ReadAll(io.LimitReader(body, MaxData+1)); len(reply.Data) > MaxData {
			reply.Data = nil
			return failure(abi.CodeTooLarge, "the response is larger than the %d MiB that can be returned; save it to a file", MaxData>>20)
		}
	}
	for _, digest := range tally.digests {
		reply.HTTP.Checksums = append(reply.HTTP.Checksums, hex.EncodeToString(digest.Sum(nil)))
	}
	return err
}

// tally counts and digests what is written to it.
type tally struct {
	size    *int64
	digests []hash.Hash
}

func (t *tally) Write(p []byte) (int, error) {
	*t.size += int64(len(p))
	for _, digest := range t.digests {
		digest.Write(p)
	}
	return len(p), nil
}

// saveBeside writes content to a new private file in the folder of path, and returns its name. That ends like
// path, since some programs choose the format by the name.
func (c *call) saveBeside(path string, content io.Reader) (string, error) {
	c.workBeside(c.abs(path))
	d, err := newDraft(c.abs(path))
	if err != nil {
		return "", pathError("write", path, err)
	}
	if err = Copy(c.ctx, d.file, content); err == nil {
		const maxSuffix = 150 // The whole name must fit.
		name := path[strings.LastIndexByte(path, '/')+1:]
		err = d.finish("-" + strings.ToValidUTF8(name[max(len(name)-maxSuffix, 0):], ""))
	} else if failed, ok := errors.AsType[*os.PathError](err); ok {
		err = pathError("write", path, failed)
	}
	if err != nil {
		d.discard()
		return "", err
	}
	c.Ledger.note(entryTemporary, under(c.workingDir(), d.name))
	return d.name, nil
}
