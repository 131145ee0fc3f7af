package events

import (
	"errors"
	"fmt"
	"net"
	"reflect"
	"slices"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/grant"
	"github.com/playwarden/playwarden/internal/weburl"
)

// post checks a callback's HTTP request, and queues it. An error ends the callback.
func (c *callback) post(op *abi.HTTP) (*abi.Error, error) {
	if !slices.Contains(c.plugin.Spec.Capabilities, abi.CapNetwork) {
		return nil, fmt.Errorf("it tried to send a request without the capability %q", abi.CapNetwork)
	}
	// No redirect is followed, so the one URL that is checked here is all that the request reaches.
	allowed := abi.HTTP{
		URL: op.URL, Method: op.Method, Headers: op.Headers, Data: op.Data,
		User: op.User, Password: op.Password, Basic: op.Basic, TimeoutMS: op.TimeoutMS,
	}
	if !reflect.DeepEqual(*op, allowed) {
		return nil, errors.New("its request has a key other than url, method, headers, data, user, password, basic and timeout_ms")
	}
	to := weburl.Split(op.URL)
	if err := to.Check(); err != nil {
		return asReply(err), nil
	}
	hosts, all := c.plugin.Named(abi.CapNetwork)
	if !all && (len(hosts) == 0 || ops.Scope{Network: hosts}.AdmitURL(op.URL) != nil) {
		needed := grant.Grant{Kind: abi.CapNetwork, Only: net.JoinHostPort(to.Hostname(), to.Port())}
		return nil, fmt.Errorf("it tried to reach %q, which it has not been granted (%s)", needed.Only, c.plugin.WideningHint(needed))
	}
	return c.outbox.add(op), nil
}
