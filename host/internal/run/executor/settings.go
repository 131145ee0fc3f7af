package executor

import (
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/host/internal/project/vars"
)

// settings works out keywords. It keeps the first error, so that a caller reads several and checks once.
type settings struct {
	// Either templar is set, or scope, which is called only when a template is met.
	templar *templar.Templar
	scope   func() (*vars.Scope, error)
	err     error
}

func (s *settings) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

func (s *settings) templates() *templar.Templar {
	if s.templar == nil {
		scope, err := s.scope()
		s.fail(err)
		s.templar = scope.Templar()
	}
	return s.templar
}

// value returns a keyword's final value, or nil. One that is omitted falls back on the level around it.
func (s *settings) value(name string, setting *playbook.Setting) any {
	v, _ := s.lookup(name, setting)
	return v
}

// lookup is value that tells a keyword that is null from one that is not set.
func (s *settings) lookup(name string, setting *playbook.Setting) (v any, set bool) {
	for ; setting != nil; setting = setting.Outer {
		if !value.IsRaw(setting.Raw) {
			return setting.Raw, true
		}
		v, err := s.templates().Resolve(setting.Raw)
		if v == value.Omit {
			continue
		}
		if err == nil {
			err = playbook.CheckValue(name, v, setting.Pos)
		}
		if err != nil {
			s.fail(diag.At(setting.Pos, err))
			return nil, false
		}
		return v, true
	}
	return nil, false
}

func (s *settings) of(task *playbook.Task, k playbook.Keyword) any {
	return s.value(k.String(), task.Get(k))
}

// flag takes null for false, but lets no null turn off --check or the setting no_log.
func (s *settings) flag(task *playbook.Task, k playbook.Keyword, fallback bool) bool {
	v, set := s.lookup(k.String(), task.Get(k))
	return flagOr(v, fallback && (!set || k == playbook.CheckMode || k == playbook.NoLog))
}

// number takes null for zero.
func (s *settings) number(task *playbook.Task, k playbook.Keyword, fallback int) int {
	if v, set := s.lookup(k.String(), task.Get(k)); set {
		return numberOr(v, 0)
	}
	return fallback
}

func (s *settings) text(task *playbook.Task, k playbook.Keyword) string { return textOf(s.of(task, k)) }

// own returns a keyword that only a task has.
func (s *settings) own(task *playbook.Task, name string) any {
	return s.value(name, task.Setting(name))
}

// holds reports whether all of a keyword's conditions do. If not, it returns the first that does not.
func (s *settings) holds(setting *playbook.Setting) (ok bool, failing any) {
	for _, condition := range setting.Items() {
		ok, err := s.templates().Condition(condition.Raw, condition.Pos)
		s.fail(err)
		if text, isText := value.Source(condition.Raw); !ok && isText {
			return false, text
		} else if !ok {
			return false, condition.Raw
		}
	}
	return true, nil
}

func flagOr(v any, fallback bool) bool {
	if set, ok := value.Boolean(v); ok && v != nil {
		return set
	}
	return fallback
}

func numberOr(v any, fallback int) int {
	if n, ok := value.Int(v); ok {
		return n
	}
	return fallback
}

func textOf(v any) string {
	if v == nil {
		return ""
	}
	return value.Str(v)
}
