package module

import (
	"encoding/json"
	"errors"
	"fmt"
)

// Result is what a module reports. The zero value says that nothing changed.
type Result struct {
	// Changed says that the module changed its target, or in check mode that it would have.
	Changed bool
	// Diffs describe the changes. Fill them in when Call.Diff is set; the engine draws them.
	Diffs []Diff
	// Warnings are shown to the user.
	Warnings []string
	// Facts become facts of the host.
	Facts Object

	keys Object
}

// Diff describes one change: by the state before and after it, or by text that is ready to be shown.
type Diff struct {
	// Before and After are both strings, or both objects.
	Before       any    `json:"before,omitempty"`
	After        any    `json:"after,omitempty"`
	BeforeHeader string `json:"before_header,omitempty"`
	AfterHeader  string `json:"after_header,omitempty"`
	Prepared     string `json:"prepared,omitempty"`
}

// usualResultSize is enough bytes for most results in JSON.
const usualResultSize = 1 << 10

// NewResult returns a result that says that nothing changed.
func NewResult() *Result { return new(Result) }

// Set gives one of the result's keys its value, as Object.Set does, and returns r.
func (r *Result) Set(key string, value any) *Result {
	r.keys.Set(key, value)
	return r
}

// Get returns the value of a key that Set gave, and whether it is there.
func (r *Result) Get(key string) (any, bool) { return r.keys.Get(key) }

// Msg sets the key msg, and returns r.
func (r *Result) Msg(text string) *Result { return r.Set("msg", text) }

// Skip reports that the module had no reason to run, and returns r.
func (r *Result) Skip(reason string) *Result { return r.Set("skipped", true).Msg(reason) }

// Warn adds a warning.
func (r *Result) Warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

// MarshalJSON implements json.Marshaler.
func (r *Result) MarshalJSON() ([]byte, error) {
	all := Object{fields: append([]field{{"changed", r.Changed}}, r.keys.fields...)}
	if changed, set := r.keys.Get("changed"); set {
		all.Delete("changed")
		all.Set("changed", changed)
	}
	if len(r.Diffs) == 1 {
		all.Set("diff", r.Diffs[0])
	} else if len(r.Diffs) > 1 {
		all.Set("diff", r.Diffs)
	}
	if len(r.Warnings) > 0 {
		all.Set("warnings", r.Warnings)
	}
	if r.Facts.Len() > 0 {
		all.Set("ansible_facts", &r.Facts)
	}
	return appendValue(make([]byte, 0, usualResultSize), &all)
}

func (r *Result) fail(err error) {
	if failure, ok := errors.AsType[*Failure](err); ok {
		for key, value := range failure.keys.All() {
			r.Set(key, value)
		}
	}
	r.Set("failed", true).Msg(err.Error())
}

// parseResult reads another module's result. Its diff stays a plain key, since it may have any shape.
func parseResult(data []byte) (*Result, error) {
	r := NewResult()
	var known struct {
		Changed  bool     `json:"changed"`
		Warnings []string `json:"warnings"`
		Facts    Object   `json:"ansible_facts"`
	}
	if err := errors.Join(json.Unmarshal(data, &r.keys), json.Unmarshal(data, &known)); err != nil {
		return nil, fmt.Errorf("the other module's result cannot be read: %w", err)
	}
	r.Changed, r.Warnings, r.Facts = known.Changed, known.Warnings, known.Facts
	for _, key := range []string{"changed", "warnings", "ansible_facts"} {
		r.keys.Delete(key)
	}
	return r, nil
}

// Failure is an error that adds keys, such as rc, to the result of the task that it fails.
type Failure struct {
	err  error
	keys Object
}

// Fail returns a failure whose message is made as fmt.Errorf makes it.
func Fail(format string, args ...any) *Failure { return &Failure{err: fmt.Errorf(format, args...)} }

// With adds a key to the result, and returns f.
func (f *Failure) With(key string, value any) *Failure {
	f.keys.Set(key, value)
	return f
}

func (f *Failure) Error() string { return f.err.Error() }

func (f *Failure) Unwrap() error { return f.err }
