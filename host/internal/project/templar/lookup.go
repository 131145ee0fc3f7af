package templar

import (
	"errors"
	"fmt"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
)

// Lookups finds lookups by their short or full names.
type Lookups interface {
	Lookup(name string) (Lookup, bool)
	Names() []string
}

// Lookup is a lookup plugin. The options wantlist and errors never reach it.
type Lookup struct {
	Run func(*LookupCall) ([]any, error)
	// TakesUndefined lets terms and options be or hold a *value.Undefined. Otherwise they are final.
	// Such a lookup may also meet marked strings.
	TakesUndefined bool
	// TakesVaulted lets them hold a value.Vaulted, for a lookup that hands them back.
	TakesVaulted bool
	// OnlyReads says that it changes nothing, anywhere.
	OnlyReads bool
}

// LookupCall is one use of a lookup.
type LookupCall struct {
	Name    string
	Terms   []any
	Options *value.Map
	Templar *Templar
	// Folder is files, templates or vars under with_<lookup>, and empty otherwise.
	Folder string
	Pos    diag.Pos
}

func (t *Templar) findLookup(name string, pos diag.Pos) (Lookup, error) {
	problem, lookups := func() *diag.Error { return diag.Errorf(pos, "there is no lookup named %q", name) }, t.engine.options.Lookups
	if lookups == nil {
		return Lookup{}, problem()
	}
	lookup, ok := lookups.Lookup(name)
	if !ok {
		return Lookup{}, problem().Suggest(name, lookups.Names())
	}
	return lookup, nil
}

// prepare makes a call's terms and options final, as far as the lookup needs that.
func (l Lookup) prepare(c *LookupCall) error {
	if l.TakesUndefined {
		return nil
	}
	for _, term := range c.Terms {
		if missing := value.FindUndefined(term); missing != nil {
			return missing
		}
	}
	for i, term := range c.Terms {
		c.Terms[i] = l.plain(term)
	}
	for name, option := range c.Options.All() {
		if missing := value.FindUndefined(option); missing != nil {
			return missing
		}
		c.Options.Set(name, l.plain(option))
	}
	return nil
}

// plain returns v as plain data. What has no such form, such as a range, stays as it is.
func (l Lookup) plain(v any) any {
	var keep func(value.Vaulted) any
	if l.TakesVaulted {
		keep = func(v value.Vaulted) any { return v }
	}
	if final, err := jinja.FinalizeVaulted(v, keep); err == nil {
		return final
	}
	return v
}

func (l Lookup) run(c *LookupCall) ([]any, error) {
	if err := c.Templar.admitLookup(l, c.Name); err != nil {
		return nil, err
	}
	results, err := l.Run(c)
	switch {
	case err == nil:
		return results, nil
	case IsUndefined(err):
		c.Templar.run.noteOrigin(err)
		return nil, err
	}
	return nil, diag.At(c.Pos, fmt.Errorf("the lookup %s failed: %w", c.Name, err))
}

// Lookup serves lookup, query and q.
func (h *host) Lookup(c *jinja.Call) (any, error) {
	if h.t.run.noLookups {
		return nil, errNoLookups
	}
	if len(c.Args) == 0 {
		return nil, fmt.Errorf("%s needs the name of a lookup", c.Name)
	}
	if missing, ok := c.Args[0].(*value.Undefined); ok {
		return nil, missing
	}
	call := &LookupCall{Name: value.Str(c.Args[0]), Terms: c.Args[1:], Options: c.Kwargs.Clone(), Templar: h.t, Pos: h.pos}
	lookup, err := h.t.findLookup(call.Name, diag.Pos{})
	if err == nil {
		err = lookup.prepare(call)
	}
	if err != nil {
		return nil, err
	}
	wantList, onError := c.Name != "lookup" || value.Truth(call.Options.Value("wantlist")), value.Unmarked(call.Options.Value("errors"))
	call.Options.Delete("wantlist")
	call.Options.Delete("errors")
	h.t.run.volatile++
	results, err := lookup.run(call)
	_, needed := errors.AsType[*value.Undefined](err)
	if err != nil && (needed || errors.Is(err, ErrRefused) || onError != "warn" && onError != "ignore") {
		return nil, err
	}
	if err != nil && onError == "warn" {
		h.t.warn().At(h.pos, "%s", diag.At(h.pos, err).Msg)
	}
	switch {
	case wantList:
		return value.NewList(results...), nil
	case err != nil:
		return nil, nil
	}
	return joinResults(results), nil
}

// joinResults returns one result as it is, strings with commas between them, and anything else as a list.
func joinResults(results []any) any {
	if len(results) == 1 {
		return results[0]
	}
	var texts []string
	for _, result := range results {
		if text, ok := value.AsString(result); ok {
			texts = append(texts, text)
		}
	}
	if len(texts) == 0 || len(texts) < len(results) {
		return value.NewList(results...)
	}
	return strings.Join(texts, ",")
}

// Loop returns the items of with_<name>, as Keep does. folder is files, templates or vars: where the lookup finds files.
func (t *Templar) Loop(name string, rawTerms any, folder string, pos diag.Pos) ([]any, error) {
	t = t.begin()
	lookup, err := t.findLookup(name, pos)
	if err != nil {
		return nil, err
	}
	var terms any
	if lookup.TakesUndefined {
		terms = t.ResolveLoose(rawTerms)
		if missing, ok := terms.(*value.Undefined); ok {
			return nil, t.run.explain(pos, missing)
		}
	} else {
		kept, err := t.Keep(rawTerms)
		if err != nil {
			return nil, err
		}
		terms = kept
		if value.IsRaw(kept) {
			terms = lookup.plain(t.loose(kept))
		}
	}
	call := &LookupCall{Name: name, Terms: []any{terms}, Options: value.NewMap(0), Templar: t, Folder: folder, Pos: pos}
	if items, ok := value.Seq(terms); ok {
		call.Terms = items
	}
	results, err := lookup.run(call)
	if err != nil {
		return nil, t.run.explain(pos, err)
	}
	final, err := t.finishKeeping(&value.List{Items: results}, pos, sealed)
	items, _ := value.Seq(final)
	return items, err
}
