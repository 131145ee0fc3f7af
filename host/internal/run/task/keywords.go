package task

import (
	"time"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/project/vars"
)

// Keywords works out keywords. As a bufio.Scanner does, it keeps the first error, so that a function reads several
// and checks Err once.
type Keywords struct {
	templar *templar.Templar
	// scope, if templar is nil, is called when the first template is met.
	scope func() (*vars.Scope, error)
	err   error
}

// NewKeywords returns a reader that makes its scope only if it needs one.
func NewKeywords(scope func() (*vars.Scope, error)) *Keywords { return &Keywords{scope: scope} }

// Err returns the first error.
func (k *Keywords) Err() error { return k.err }

func (k *Keywords) keep(err error) {
	if k.err == nil {
		k.err = err
	}
}

// Templar returns the templar of the reader's scope.
func (k *Keywords) Templar() *templar.Templar {
	if k.templar == nil {
		scope, err := k.scope()
		k.keep(err)
		k.templar = scope.Templar()
	}
	return k.templar
}

// Value returns a keyword's final value, or nil. One that is omitted falls back on the level around it.
func (k *Keywords) Value(name string, setting *playbook.Setting) any {
	v, _ := k.lookup(name, setting)
	return v
}

// lookup is Value that tells a keyword that is null from one that is not set.
func (k *Keywords) lookup(name string, setting *playbook.Setting) (v any, set bool) {
	for ; setting != nil; setting = setting.Outer {
		if !value.IsRaw(setting.Raw) {
			return setting.Raw, true
		}
		v, err := k.Templar().Resolve(setting.Raw)
		if v == value.Omit {
			continue
		}
		if err == nil {
			err = playbook.CheckValue(name, v, setting.Pos)
		}
		if err != nil {
			k.keep(diag.At(setting.Pos, err))
			return nil, false
		}
		return v, true
	}
	return nil, false
}

// Flag takes null for false, but lets no null turn off --check or the setting no_log.
func (k *Keywords) Flag(task *playbook.Task, keyword playbook.Keyword, fallback bool) bool {
	v, set := k.lookup(keyword.String(), task.Get(keyword))
	return value.BoolOr(v, fallback && (!set || keyword == playbook.CheckMode || keyword == playbook.NoLog))
}

// Number takes null for zero.
func (k *Keywords) Number(task *playbook.Task, keyword playbook.Keyword, fallback int) int {
	v, set := k.lookup(keyword.String(), task.Get(keyword))
	if !set {
		return fallback
	}
	return value.IntOr(v, 0)
}

// Text takes null for the empty string.
func (k *Keywords) Text(task *playbook.Task, keyword playbook.Keyword) string {
	return value.StrOrEmpty(k.Value(keyword.String(), task.Get(keyword)))
}

// own returns a keyword that only a task has.
func (k *Keywords) own(task *playbook.Task, name string) any {
	return k.Value(name, task.Setting(name))
}

// Name returns the name of a play or a task as text. One that cannot be worked out stays as it was written.
func (k *Keywords) Name(raw any) string {
	if !value.IsRaw(raw) {
		return value.StrOrEmpty(raw)
	}
	v, err := k.Templar().Resolve(raw)
	if err != nil || v == value.Omit {
		return value.StrOrEmpty(raw)
	}
	return value.StrOrEmpty(v)
}

// Holds reports whether all of a keyword's conditions do. If not, it returns the first that does not.
func Holds(t *templar.Templar, setting *playbook.Setting) (holds bool, failing any, err error) {
	for _, condition := range setting.Items() {
		holds, err = t.Condition(condition.Raw, condition.Pos)
		if holds && err == nil {
			continue
		}
		if text, isText := value.Source(condition.Raw); isText {
			return false, text, err
		}
		return false, condition.Raw, err
	}
	return true, nil, nil
}

func seconds(v any, fallback float64) time.Duration {
	if given, ok := value.Float(v); ok {
		fallback = given
	}
	return time.Duration(fallback * float64(time.Second))
}
