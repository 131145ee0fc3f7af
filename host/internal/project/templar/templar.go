// Package templar turns raw values into final ones. It joins the Jinja engine to a host's variables and to lookups,
// and holds Ansible's rules for conditions, omit and template files.
//
// Only a *value.Template is ever rendered. A plain string is inert, wherever it came from.
package templar

import (
	"cmp"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/playwarden/playwarden/host/internal/base/bounded"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
)

// Options configures an Engine.
type Options struct {
	Library jinja.Library
	Lookups Lookups
	// AllowBrokenConditionals lets a condition give something other than a boolean.
	AllowBrokenConditionals bool
	// AllowEmbeddedTemplates makes a template of a string constant with markup, in a condition or in a lookup's terms.
	AllowEmbeddedTemplates bool
	// Extensions is the setting jinja2_extensions. Check it with CheckExtensions.
	Extensions []string
	// Wrote reports whether the user wrote exactly this plain string. Only then may it be evaluated as an expression
	// when a template gives it.
	Wrote func(text string) bool
	// ReadFile reads a template file. The default is bounded.ReadFile.
	ReadFile func(path string) ([]byte, error)
	// Managed is the default of the variable ansible_managed.
	Managed string
	Warn    diag.Warn
	// Secret, if set, is told the value of each password variable that is read.
	Secret func(string)
}

// Engine holds what all hosts share: the settings and the parsed templates. It is safe for concurrent use.
type Engine struct {
	options Options
	env     atomic.Pointer[jinja.Env]
	parsed  cache
	// guesses is made by forGuesses, and has guessing set.
	guesses     *Engine
	guessesOnce sync.Once
	guessing    bool
}

// New returns an Engine.
func New(options Options) *Engine {
	if options.ReadFile == nil {
		options.ReadFile = bounded.ReadFile
	}
	options.Managed = cmp.Or(options.Managed, "Ansible managed")
	env := &jinja.Env{Library: options.Library}
	for _, name := range options.Extensions {
		enable(env, name)
	}
	e := &Engine{options: options}
	e.env.Store(env)
	return e
}

func enable(env *jinja.Env, extension string) (known bool) {
	switch strings.TrimSpace(extension) {
	case "jinja2.ext.do", "jinja2.ext.ExprStmtExtension":
		env.Do = true
	case "jinja2.ext.loopcontrols", "jinja2.ext.LoopControlExtension":
		env.LoopControls = true
	case "":
	default:
		return false
	}
	return true
}

// CheckExtensions refuses the entries of the setting jinja2_extensions that do not work here.
func CheckExtensions(names []string) error {
	for _, name := range names {
		if !enable(&jinja.Env{}, name) {
			return diag.Errorf(diag.Pos{}, "the Jinja extension %q is not supported", name).
				WithHint("the setting jinja2_extensions takes jinja2.ext.do and jinja2.ext.loopcontrols")
		}
	}
	return nil
}

// Templar resolves values for one host and task. It remembers nothing from one call to the next. The one that a lookup
// is given belongs to that call, and to its goroutine.
type Templar struct {
	engine *Engine
	scope  Scope
	// run is the evaluation under way. It is nil in the Templar that For returns.
	run    *run
	onRead func(path string)
	// witness may be nil, and so may opaque, which is that of a Guard.
	witness Witness
	opaque  func()
}

// For returns a Templar that reads its variables from scope, which may be nil.
func (e *Engine) For(scope Scope) *Templar {
	if scope == nil {
		scope = MapScope(nil)
	}
	return &Templar{engine: e, scope: scope}
}

// With returns a Templar that has these raw variables on top of t's.
func (t *Templar) With(vars *value.Map) *Templar {
	if vars.Len() == 0 {
		return t
	}
	return t.in(&overlay{vars, t.scope})
}

// in returns a Templar that differs from t only in its scope.
func (t *Templar) in(scope Scope) *Templar {
	derived := *t
	derived.scope = scope
	return &derived
}

// OnRead returns a Templar that tells note the path of each controller file that it reads: a template file, one that
// a template includes, imports or extends, and one that a lookup reads. So do the Templars derived from it. note is
// called at every reading, on the goroutine that evaluates.
func (t *Templar) OnRead(note func(path string)) *Templar {
	derived := *t
	derived.onRead = note
	return &derived
}

// NoteRead is how a lookup says that it reads a file on the controller.
func (t *Templar) NoteRead(path string) {
	if t.onRead != nil {
		t.onRead(path)
	}
}

// Names returns the names of the variables.
func (t *Templar) Names() []string { return t.scope.Names() }

// IsUndefined reports whether err is due to an undefined value.
func IsUndefined(err error) bool { return jinja.Missing(err) != nil }
