package modcall

import (
	"context"
	"errors"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
)

// lateAnswer is how long after a command's own time limit a target that is going down may still answer.
const lateAnswer = 5 * time.Second

// doWhileRebooting is do for a module that expects to lose its connection.
func (s *callState) doWhileRebooting(ctx context.Context, ops []abi.Op) ([]abi.Reply, error) {
	limited := ctx
	if exec := ops[0].Exec; s.reached && len(ops) == 1 && exec != nil && exec.TimeoutMS > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, milliseconds(exec.TimeoutMS)+lateAnswer)
		defer cancel()
	}
	replies, err := s.do(limited, ops)
	if err == nil {
		s.reached = true
		return replies, nil
	}
	if _, overstepped := errors.AsType[*overstepError](err); overstepped || !s.reached || ctx.Err() != nil {
		return nil, err
	}
	// A system that is half down may also kill the agent, or refuse to become another user.
	lost := &abi.Error{Code: abi.CodeUnreachable, Message: diag.Format(err)}
	replies = make([]abi.Reply, len(ops))
	for i := range replies {
		replies[i].Error = lost
	}
	return replies, nil
}
