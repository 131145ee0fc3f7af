// Package server talks to Galaxy servers, by API v1 for roles and v3 for collections, and downloads archives.
package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/app/galaxy/archive"
	"github.com/playwarden/playwarden/host/internal/base/web/request"
	"github.com/playwarden/playwarden/host/internal/base/web/visit"
	"github.com/playwarden/playwarden/internal/printable"
	"github.com/playwarden/playwarden/internal/weburl"
)

const (
	maxAnswer = 64 << 20
	// A server that asks for patience gets more attempts than one that fails.
	attempts, patientAttempts = 4, 8
	firstPause, longestPause  = 250 * time.Millisecond, 2 * time.Minute
)

// ErrNotFound is the cause of the error for what a server does not have.
var ErrNotFound = errors.New("not found")

// statusError is a response that is no success.
type statusError struct {
	url, detail string
	response    *abi.HTTPResponse
}

func (e *statusError) Error() string {
	text := fmt.Sprintf("%s answered %d %s", e.url, e.response.Status, http.StatusText(e.response.Status))
	return strings.TrimSuffix(text+": "+e.detail, ": ")
}

func (e *statusError) Is(target error) bool {
	return target == ErrNotFound && e.response.Status == http.StatusNotFound
}

// shown leaves out a URL's login and query, either of which may be a secret.
func shown(url string) string {
	u := weburl.Split(url)
	u.Query = ""
	return printable.Line(u.String())
}

// fetch makes a request until it succeeds or is not worth repeating. Each successful response's body goes to take.
func (s *Server) fetch(ctx context.Context, op abi.HTTP, take func(body io.Reader, size int64) error) error {
	op.Redirects, op.Insecure, op.TimeoutMS = abi.RedirectSafe, s.insecure, s.timeout.Milliseconds()
	for attempt := 1; ; attempt++ {
		err := fetchOnce(ctx, &op, take)
		pause, again := pauseAfter(err, attempt)
		if !again {
			return err
		}
		if pause >= time.Second {
			s.say("%s; trying again in %s", err, pause.Round(time.Second))
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

func fetchOnce(ctx context.Context, op *abi.HTTP, take func(io.Reader, int64) error) error {
	reply, err := visit.Do(ctx, op, func(ctx context.Context, op *abi.HTTP) (abi.Reply, error) {
		response, body, err := request.Client{Netrc: netrcPath()}.Send(ctx, op, bytes.NewReader(op.Data), int64(len(op.Data)))
		if err != nil {
			return abi.Reply{}, err
		}
		defer body.Close()
		if response.Status != http.StatusOK {
			data, _ := io.ReadAll(io.LimitReader(body, 64<<10)) // It only adds to the message.
			return abi.Reply{HTTP: response, Data: data}, nil
		}
		size, _ := strconv.ParseInt(response.Header("content-length"), 10, 64) // Zero is for unknown.
		return abi.Reply{HTTP: response}, take(body, size)
	})
	if err != nil {
		return fmt.Errorf("%s: %w", shown(op.URL), err)
	}
	if reply.HTTP.Status != http.StatusOK {
		return &statusError{url: shown(op.URL), detail: detail(reply.Data), response: reply.HTTP}
	}
	return nil
}

func netrcPath() string {
	if path := os.Getenv("NETRC"); path != "" {
		return path
	}
	return os.Getenv("HOME") + "/.netrc"
}

// detail finds the explanation in an error of either API.
func detail(body []byte) string {
	var answer struct {
		Detail string
		Errors []struct{ Title, Detail string }
	}
	_ = json.Unmarshal(body, &answer) // A proxy's page has none.
	for _, one := range answer.Errors {
		answer.Detail += " " + one.Title + " " + one.Detail
	}
	return printable.Line(fmt.Sprintf("%.300s", strings.TrimSpace(answer.Detail)))
}

func pauseAfter(err error, attempt int) (pause time.Duration, again bool) {
	pause = firstPause << (attempt - 1)
	refusal, answered := errors.AsType[*statusError](err)
	if !answered {
		return pause, attempt < attempts && brokeOff(err)
	}
	asked := refusal.response.Header("retry-after")
	if seconds, err := strconv.ParseUint(asked, 10, 31); err == nil {
		pause = time.Duration(seconds) * time.Second
	} else if date, err := http.ParseTime(asked); err == nil {
		pause = time.Until(date)
	}
	const cloudflareUnknown = 520
	status := refusal.response.Status
	again = status == http.StatusTooManyRequests && attempt < patientAttempts ||
		slices.Contains([]int{500, 502, 503, 504, cloudflareUnknown}, status) && attempt < attempts
	return pause, again && pause <= longestPause
}

// brokeOff reports whether a connection was lost or fell silent. One that is refused will be refused again.
func brokeOff(err error) bool {
	late, isNet := errors.AsType[net.Error](err)
	return isNet && late.Timeout() || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) ||
		errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE) || errors.Is(err, request.ErrNoResponse)
}

func (s *Server) decode(ctx context.Context, op abi.HTTP, into any) error {
	op.Headers = append(op.Headers, abi.Header{Name: "Accept", Value: "application/json"})
	return s.fetch(ctx, op, func(body io.Reader, _ int64) error {
		data, err := io.ReadAll(io.LimitReader(body, maxAnswer))
		if err != nil {
			return err
		}
		if err := json.Unmarshal(data, into); err != nil {
			return fmt.Errorf("the answer is not what a Galaxy server gives: %w", err)
		}
		return nil
	})
}

func (s *Server) get(ctx context.Context, url string, into any) error {
	op, err := s.request(ctx, url)
	if err != nil {
		return err
	}
	return s.decode(ctx, op, into)
}

// Download writes what a URL has into a file.
func (s *Server) Download(ctx context.Context, url, file string) error {
	op, err := s.request(ctx, url)
	if err != nil {
		return err
	}
	s.say("Downloading %s", shown(url))
	return s.fetch(ctx, op, func(body io.Reader, size int64) error {
		f, err := os.Create(file)
		if err != nil {
			return err
		}
		written, err := io.Copy(io.MultiWriter(f, &meter{server: s, url: url, size: size, last: time.Now()}), io.LimitReader(body, archive.MaxBytes+1))
		if written > archive.MaxBytes {
			err = fmt.Errorf("the download is larger than %d GiB", archive.MaxBytes>>30)
		}
		return errors.Join(err, f.Close())
	})
}

// meter tells how far a long download has come.
type meter struct {
	server     *Server
	url        string
	done, size int64
	last       time.Time
}

func (m *meter) Write(p []byte) (int, error) {
	const interval, megabyte = 2 * time.Second, 1e6
	m.done += int64(len(p))
	if time.Since(m.last) >= interval {
		m.last = time.Now()
		total := ""
		if m.size > 0 {
			total = fmt.Sprintf(" of %.1f", float64(m.size)/megabyte)
		}
		m.server.say("Downloading %s: %.1f%s MB", shown(m.url), float64(m.done)/megabyte, total)
	}
	return len(p), nil
}
