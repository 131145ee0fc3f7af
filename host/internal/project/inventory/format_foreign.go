package inventory

import (
	"errors"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// Foreign has an inventory plugin that is not built in read a source, and returns what a script would print for it.
type Foreign func(Request) (*value.Map, error)

// Request is what a Foreign is to read.
type Request struct {
	// Source is a path or a list of hosts, and Format the entry of enable_plugins that is to read it.
	Source, Format string
	ExtraVars      *value.Map
	// VarsFiles says that the plugin wants to see group_vars and host_vars.
	VarsFiles bool
}

// foreign returns nil and no error if a name means no plugin but a built-in one.
func (s *source) foreign(name string, pos diag.Pos) (Foreign, error) {
	if s.Foreign == nil {
		return nil, nil
	}
	read, err := s.Foreign(name, isBuiltin(name))
	if err != nil {
		return nil, refusal{diag.At(pos, err)}
	}
	return read, nil
}

func (s *source) readForeign(read Foreign, format string, document *value.Map) error {
	varsFiles, _ := value.Boolean(document.Value("use_vars_plugins"))
	listing, err := read(Request{Source: s.path, Format: format, ExtraVars: s.ExtraVars, VarsFiles: varsFiles})
	if err != nil {
		return err
	}
	return s.addListing(listing)
}

// readAs reads the source with an entry of enable_plugins.
func (s *source) readAs(name string) error {
	if settled, err := s.readAsWasm(name); settled {
		return err
	}
	read, err := s.foreign(name, diag.In(s.path))
	if read == nil && err == nil {
		if format := formats[fqcn.Short(name)]; format != nil {
			return format(s)
		}
		s.Warn.At(diag.Pos{}, "enable_plugins names the inventory plugin %q, and there is none of that name", name)
		return errOtherFormat
	}
	// A plugin's own file names it. For any other source, only the plugin can tell whether it reads it.
	document, _ := s.document()
	named, _ := document.Value("plugin").(string)
	own := named != "" && fqcn.Last(named) == fqcn.Last(name)
	switch refused, _ := errors.AsType[refusal](err); {
	case named != "" && !own:
		return errOtherFormat
	case err != nil && (own || isBuiltin(name)):
		return err
	case err != nil:
		problem := diag.At(diag.Pos{}, refused.error)
		s.pass(problem, "enable_plugins names a plugin that is left out: "+brief(problem))
		return errOtherFormat
	}
	if err = s.readForeign(read, name, document); err != nil && !own {
		return doubtful{err}
	}
	return err
}

// pass tells of a source that is not read, or not by every plugin.
func (g *graph) pass(problem *diag.Error, warning string) {
	if g.Passed != nil {
		g.Passed(problem, false)
	} else {
		g.Warn.At(problem.Pos, "%s", warning)
	}
}

// stop returns a refusal, unless the sources are only being surveyed.
func (o Options) stop(err error) error {
	if o.Passed == nil || err == nil {
		return err
	}
	o.Passed(diag.At(diag.Pos{}, err), true)
	return nil
}
