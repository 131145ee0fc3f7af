package wasmplugin

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/web/request"
	"github.com/playwarden/playwarden/host/internal/base/web/visit"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
	"github.com/playwarden/playwarden/internal/weburl"
)

// defaultTimeoutMS is how long a server may stay silent if the plugin does not say.
const defaultTimeoutMS = 30_000

// http makes a request from the controller. Each redirect is checked as a request of its own.
func (s *session) http(ctx context.Context, op *abi.HTTP, room int) (abi.Reply, error) {
	if op.Handle != 0 || op.From != "" || op.Netrc || op.Socket != "" || op.Beside != "" || op.Discard || len(op.Checksums) > 0 {
		return abi.Reply{}, s.overstep("used handle, from, netrc, socket, beside, discard or checksums in a request, which only modules can")
	}
	for _, file := range []*string{&op.CA, &op.Cert, &op.Key} {
		if *file == "" {
			continue
		}
		path, _, err := s.admitFile(*file)
		if err != nil {
			return abi.Reply{}, err
		}
		*file = path
	}
	if op.TimeoutMS <= 0 {
		op.TimeoutMS = defaultTimeoutMS
	}
	return visit.Do(ctx, op, func(ctx context.Context, hop *abi.HTTP) (abi.Reply, error) {
		if err := s.admitURL(hop.URL); err != nil {
			return abi.Reply{}, err
		}
		if s.Send != nil {
			return s.Send(ctx, hop)
		}
		return s.send(ctx, hop, room)
	})
}

func (s *session) admitURL(url string) error {
	hosts, all := s.plugin.Named(abi.CapNetwork)
	if all || len(hosts) > 0 && (ops.Scope{Network: hosts}).AdmitURL(url) == nil {
		return nil
	}
	to := weburl.Split(url) // The visit has checked it.
	return s.lacks(abi.CapNetwork, "reach", net.JoinHostPort(to.Hostname(), to.Port()))
}

func (s *session) send(ctx context.Context, op *abi.HTTP, room int) (abi.Reply, error) {
	response, body, err := request.Client{Env: s.Config.Env}.Send(ctx, op, bytes.NewReader(op.Data), int64(len(op.Data)))
	if err != nil {
		return abi.Reply{}, err
	}
	defer body.Close()
	data, err := readUpTo(body, room)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the response broke off")
	}
	response.Size = int64(len(data))
	return abi.Reply{HTTP: response, Data: data}, err
}
