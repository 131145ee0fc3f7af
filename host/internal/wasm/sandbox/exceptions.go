package sandbox

import (
	"errors"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// coreFeatures has neither exceptions nor extended constants, since the rewriter leaves none.
const coreFeatures = api.CoreFeaturesV2 | experimental.CoreFeaturesTailCall

var errUncaught = errors.New("uncaught exception")

func (c *call) serveKeep(stack []uint64) {
	reference, err := c.machine.exceptions.Keep()
	if err != nil {
		c.abort(stopped(err))
	}
	stack[0] = reference
}

func (c *call) serveRestore(stack []uint64) {
	if err := c.machine.exceptions.Restore(stack[0]); err != nil {
		c.abort(stopped(err))
	}
}

// afterReturn returns an error if the guest came back because of an exception.
func (m *machine) afterReturn() error {
	if m.exceptions.InFlight() {
		return errUncaught
	}
	if m.program.code.Cloneable {
		m.exceptions.Forget()
	}
	return nil
}
