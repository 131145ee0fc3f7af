package events

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/playwarden/playwarden/abi"
)

func TestASilentServerHoldsUpNothing(t *testing.T) {
	o := &outbox{send: func(ctx context.Context, _ *abi.HTTP) (abi.Reply, error) {
		<-ctx.Done()
		return abi.Reply{}, ctx.Err()
	}}
	large := &abi.HTTP{URL: "http://hooks.example/token", Data: make([]byte, outboxBytes/2)}
	if first, second := o.add(large), o.add(large); first != nil || second == nil || second.Code != abi.CodeTooLarge {
		t.Fatalf("two large requests got %v and %v", first, second)
	}
	queued := 0
	for o.add(&abi.HTTP{URL: large.URL}) == nil {
		queued++
	}
	if queued < outboxRequests-1 || queued > outboxRequests {
		t.Errorf("%d small requests were queued", queued)
	}
	err := o.close(time.Now())
	if err == nil || o.lost != queued+3 || !strings.Contains(err.Error(), "hooks.example") || strings.Contains(err.Error(), "token") {
		t.Errorf("%d were lost, and the error is %v", o.lost, err)
	}
}
