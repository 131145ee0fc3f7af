package templar

import (
	"errors"

	"github.com/playwarden/playwarden/host/internal/format/jinja"
)

// ErrRefused is the cause of the error for a plugin that may not run. What otherwise ignores errors does not ignore it.
var ErrRefused = errors.New("the plugin may not run")

// Of returns the Templar that is evaluating the template which called a filter or a test.
func Of(runtime jinja.Runtime) *Templar { return jinja.HostOf(runtime).(*host).t }

// Evaluation returns something that is equal for the Templars of one evaluation, and only for those.
func (t *Templar) Evaluation() any { return t.run }

// Env returns the language that templates are parsed in.
func (e *Engine) Env() *jinja.Env { return e.env.Load() }

// Forget makes all templates be parsed anew, for when the Library has come to give other filters or tests.
func (e *Engine) Forget() {
	env := *e.env.Load()
	e.env.Store(&env)
}
