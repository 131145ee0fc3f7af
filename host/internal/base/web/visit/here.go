package visit

import (
	"context"
	"errors"
	"io"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/web/request"
)

// FromHere returns a Sender of requests without a body, which this process makes. read takes in each response's
// body, and so sets its limit.
func FromHere(client request.Client, read func(io.Reader) ([]byte, error)) Sender {
	return func(ctx context.Context, op *abi.HTTP) (abi.Reply, error) {
		response, body, err := client.Send(ctx, op, nil, 0)
		if err != nil {
			return abi.Reply{}, err
		}
		defer body.Close()
		data, err := read(body)
		if errors.Is(err, io.ErrUnexpectedEOF) {
			err = errors.New("the response broke off")
		}
		return abi.Reply{HTTP: response, Data: data}, err
	}
}
