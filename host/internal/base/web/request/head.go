package request

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http/httputil"
	"net/textproto"
	"slices"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/abi"
)

// maxHead bounds a response's head, with the interim responses before it.
const maxHead = 1 << 20

// ErrNoResponse is the error of a server that hangs up at once.
var ErrNoResponse = errors.New("the server closed the connection without a response")

// formatHead refuses whatever would let a name or a value start a line of its own.
func formatHead(method, target string, headers []abi.Header) ([]byte, error) {
	if !isWord(method) {
		return nil, fmt.Errorf("%q is not a method", method)
	}
	head := fmt.Appendf(nil, "%s %s HTTP/1.1\r\n", method, target)
	for _, header := range headers {
		if !isWord(header.Name) {
			return nil, fmt.Errorf("%q cannot be the name of a header", header.Name)
		}
		if strings.ContainsAny(header.Value, "\r\n\x00") {
			return nil, fmt.Errorf("the value of the header %s has a line break or a zero byte", header.Name)
		}
		head = fmt.Appendf(head, "%s: %s\r\n", textproto.CanonicalMIMEHeaderKey(header.Name), HeaderBytes(header.Value))
	}
	return append(head, "\r\n"...), nil
}

func isWord(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' || r == ':' })
}

// HeaderBytes returns a header's value as it is on the wire, where text is in Latin-1. What does not fit stays UTF-8.
func HeaderBytes(value string) string {
	var raw []byte
	for _, r := range value {
		if r > 0xff {
			return value
		}
		raw = append(raw, byte(r))
	}
	return string(raw)
}

// readHead returns the first response that is not an interim one.
func readHead(in *bufio.Reader) (*abi.HTTPResponse, error) {
	const switchingProtocols = 101
	lines := &headReader{in: in, left: maxHead}
	for {
		response, err := lines.response()
		if err != nil || response.Status >= 200 || response.Status == switchingProtocols {
			return response, err
		}
	}
}

type headReader struct {
	in   *bufio.Reader
	left int
}

// line returns the next line as text, without its end. At the end of the input it is empty.
func (r *headReader) line() (string, error) {
	var line []rune
	for ; r.left > 0; r.left-- {
		b, err := r.in.ReadByte()
		if b == '\n' || errors.Is(err, io.EOF) {
			r.left--
			return strings.TrimSuffix(string(line), "\r"), nil
		}
		if err != nil {
			return "", err
		}
		line = append(line, rune(b))
	}
	return "", fmt.Errorf("the response's headers are larger than %d MiB", maxHead>>20)
}

func (r *headReader) response() (*abi.HTTPResponse, error) {
	line, err := r.line()
	if err != nil {
		return nil, err
	}
	if line == "" {
		return nil, ErrNoResponse
	}
	words := append(strings.Fields(line), "", "")
	status, _ := strconv.Atoi(words[1])
	if !strings.HasPrefix(words[0], "HTTP/") || status < 100 || status > 999 {
		return nil, fmt.Errorf("the server does not speak HTTP: it said %.60q", line)
	}
	headers, err := r.headers()
	return &abi.HTTPResponse{Status: status, Reason: strings.TrimSpace(strings.Join(words[2:], " ")), Headers: headers}, err
}

// headers passes over lines that are none.
func (r *headReader) headers() (headers []abi.Header, err error) {
	const blanks = " \t"
	for {
		line, err := r.line()
		name, value, found := strings.Cut(line, ":")
		switch {
		case line == "":
			slices.SortStableFunc(headers, func(a, b abi.Header) int { return strings.Compare(a.Name, b.Name) })
			return headers, err
		case strings.IndexAny(line, blanks) == 0 && len(headers) > 0:
			headers[len(headers)-1].Value += " " + strings.Trim(line, blanks)
		case found && isWord(name):
			headers = append(headers, abi.Header{Name: strings.ToLower(name), Value: strings.Trim(value, blanks)})
		}
	}
}

// bodyOf finds where a response's body ends. Where the head does not say, it ends with the connection.
func bodyOf(response *abi.HTTPResponse, method string, in *bufio.Reader) io.Reader {
	const noContent, notModified = 204, 304
	if method == "HEAD" || response.Status < 200 || response.Status == noContent || response.Status == notModified {
		return strings.NewReader("")
	}
	if strings.HasSuffix(strings.ToLower(response.Header("transfer-encoding")), "chunked") {
		return httputil.NewChunkedReader(in)
	}
	first, _, _ := strings.Cut(response.Header("content-length"), ",")
	if length, err := strconv.ParseInt(first, 10, 64); err == nil && length >= 0 {
		return &promised{io.LimitedReader{R: in, N: length}}
	}
	return in
}

// promised is a body whose length is known.
type promised struct{ rest io.LimitedReader }

func (p *promised) Read(into []byte) (int, error) {
	n, err := p.rest.Read(into)
	if errors.Is(err, io.EOF) && p.rest.N > 0 {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}
