package wasmplugin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/argspec"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/grant"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox"
)

// patience bounds a lookup or an inventory plugin by the wall clock. The sandbox does not count the time in requests,
// so one that pages for ever would else hang the run.
const patience = 10 * time.Minute

// Call is one use of a plugin.
type Call struct {
	// Value is what a filter or a test is applied to, or the list of a lookup's terms.
	Value any
	// Positional stands for the first options of the manifest, and Args has the others by name.
	Positional []any
	Args       *value.Map
	// SearchPath is where relative paths lead. It is not empty for a lookup or an inventory plugin.
	SearchPath []string
	Pos        diag.Pos
	Warn       diag.Warn
	// NoteRead, if set, is told each file that the plugin reads.
	NoteRead func(path string)
}

// session is an instance, which may serve many calls.
type session struct {
	*Plugins
	plugin   *plugin.Plugin
	instance *sandbox.Instance
	// title is what messages call the plugin.
	title string
	// current is the call under way, and named the files that its options name.
	current Call
	named   []string
	// refusal is why an operation ended the call.
	refusal error
	wire    wire
}

// Run calls a plugin once, in an instance of its own.
func (p *Plugins) Run(ctx context.Context, found *plugin.Plugin, c Call) (any, error) {
	s, err := p.open(found)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	tooSlow := fmt.Errorf("%s was stopped, because it had not ended after %s", s.title, patience)
	ctx, cancel := context.WithTimeoutCause(ctx, patience, tooSlow)
	defer cancel()
	result, err := s.call(ctx, c)
	if err != nil && errors.Is(context.Cause(ctx), tooSlow) {
		return nil, tooSlow
	}
	return result, err
}

func (p *Plugins) open(found *plugin.Plugin) (s *session, err error) {
	s = &session{Plugins: p, plugin: found, title: "the " + string(found.Spec.Kind) + " " + found.FullName()}
	s.instance, err = found.Start(p.context(), sandbox.Imports{Call: s.serve})
	return s, err
}

// Close implements jinja.Resource.
func (s *session) Close() { s.instance.Close() }

func (s *session) call(ctx context.Context, c Call) (any, error) {
	s.current = c
	s.wire.reset()
	input, err := s.input()
	if err != nil {
		return nil, err
	}
	output, err := s.instance.Call(ctx, input)
	if s.refusal != nil {
		return nil, refused(s.refusal)
	} else if err != nil {
		return nil, err
	}
	return s.result(output)
}

// input returns an abi.FunctionCall.
func (s *session) input() ([]byte, error) {
	w := &s.wire
	w.buf = append(w.buf, `{"plugin":"`...)
	w.buf = append(append(w.buf, s.plugin.Name()...), '"') // A name has nothing to escape.
	var err error
	switch s.plugin.Spec.Kind {
	case abi.KindFilter, abi.KindTest:
		err = w.member("value", s.current.Value)
	case abi.KindLookup:
		err = w.member("terms", s.current.Value)
	}
	if err != nil {
		return nil, err
	}
	args, err := s.arguments()
	if err == nil {
		err = w.member("args", args)
	}
	return append(w.buf, '}'), err
}

// arguments returns the call's options, checked and converted.
func (s *session) arguments() (*value.Map, error) {
	c, spec := &s.current, s.plugin.Spec
	if len(spec.Options)+len(c.Positional)+c.Args.Len() == 0 {
		return value.NewMap(0), nil
	}
	given, err := s.bind()
	if err == nil {
		given, err = s.wire.plain(given)
	}
	if err != nil {
		return nil, err
	}
	s.addEnvironment(given)
	checked, err := argspec.Validate(s.title, spec, given, c.Pos)
	for _, secret := range checked.Secrets {
		s.Secrets.Add(secret)
	}
	if err != nil {
		return nil, err
	}
	for _, warning := range checked.Warnings {
		c.Warn.At(c.Pos, "%s", warning)
	}
	return checked.Args, s.locateFiles(checked)
}

// bind returns a new map with all of the call's arguments by name.
func (s *session) bind() (*value.Map, error) {
	c, options := &s.current, s.plugin.Spec.Options
	if len(c.Positional) > len(options) {
		return nil, fmt.Errorf("it takes at most %d arguments, and got %d", len(options), len(c.Positional))
	}
	given := c.Args.Clone()
	for i, arg := range c.Positional {
		if isGiven(&options[i], c.Args) {
			return nil, fmt.Errorf("it got the argument %q twice", options[i].Name)
		}
		given.Set(options[i].Name, arg)
	}
	return given, nil
}

func isGiven(option *abi.Option, args *value.Map) bool {
	return args.Has(option.Name) || slices.ContainsFunc(option.Aliases, args.Has)
}

// addEnvironment gives the options that args leaves out the values of the variables that they name.
func (s *session) addEnvironment(args *value.Map) {
	for i := range s.plugin.Spec.Options {
		option := &s.plugin.Spec.Options[i]
		for _, name := range option.Env {
			text, _ := s.Config.Env(name)
			if text != "" && !isGiven(option, args) && s.plugin.Has(grant.Grant{Kind: grant.Env, Only: name}) {
				args.Set(option.Name, text)
			}
		}
	}
}

// result reads an abi.FunctionResult.
func (s *session) result(output []byte) (any, error) {
	parsed, err := value.ParseJSON(output)
	if err != nil {
		return nil, fmt.Errorf("%s did not return JSON: %w", s.title, err)
	}
	fields, _ := parsed.(*value.Map)
	result, err := s.wire.decode(fields.Value("value"))
	if err != nil {
		return nil, fmt.Errorf("%s returned %w", s.title, err)
	}
	kind, secret := s.plugin.Spec.Kind, fields.Value("secret") == true
	if secret && (kind == abi.KindTest || kind == abi.KindInventory) {
		return nil, fmt.Errorf("%s marked its result as a secret, which only filters and lookups can", s.title)
	} else if secret {
		s.hide(result)
	}
	warnings, _ := value.Seq(fields.Value("warnings"))
	for _, warning := range warnings {
		s.current.Warn.At(s.current.Pos, "%s says: %s", s.title, value.Str(warning))
	}
	if message := fields.Value("error"); message != nil {
		return nil, errors.New(value.Str(message))
	}
	if !fields.Has("value") {
		return nil, fmt.Errorf("%s returned neither a value nor an error", s.title)
	}
	return result, s.checkResult(result)
}

func (s *session) checkResult(result any) error {
	_, isBool := result.(bool)
	_, isList := result.(*value.List)
	listing, isMap := result.(*value.Map)
	var want string
	switch kind := s.plugin.Spec.Kind; {
	case kind == abi.KindTest && !isBool:
		want = "true or false"
	case kind == abi.KindLookup && !isList:
		want = "a list"
	case kind == abi.KindInventory && !isMap:
		want = "an object"
	case kind == abi.KindInventory:
		return s.checkListing(listing)
	default:
		return nil
	}
	return fmt.Errorf("%s must return %s, and returned a value of the type %s", s.title, want, value.TypeName(result))
}

// hide makes a secret of each scalar in v. Keys are names, and stay visible.
func (s *session) hide(v any) {
	switch v := v.(type) {
	case nil, bool:
	case *value.List:
		for _, item := range v.Items {
			s.hide(item)
		}
	case *value.Map:
		for _, item := range v.All() {
			s.hide(item)
		}
	case value.Bytes:
		s.Secrets.Add(string(v))
		s.Secrets.Add(value.Str(v))
	default:
		s.Secrets.Add(value.Str(v))
	}
}
