package jinja

import (
	"errors"
	"fmt"
	"math"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

// expr is a node of an expression. Its value is resolved, and may be or hold a *value.Undefined.
type expr interface {
	eval(*frame) (any, error)
}

type constExpr struct{ value any }

func (e *constExpr) eval(*frame) (any, error) { return e.value, nil }

type embeddedExpr struct{ template *value.Template }

func (e *embeddedExpr) eval(f *frame) (any, error) { return f.own(f.host.Embedded(e.template)), nil }

// blank is what an inline if without else gives when its condition is false. It is empty and not defined, and yet
// no error to print.
type blank struct{}

var errBlank = errors.New(`an inline "if" was false, and has no "else" to give a value`)

func (blank) TypeName() string { return "Undefined" }
func (blank) String() string   { return "" }
func (blank) Repr() string     { return "Undefined" }
func (blank) Items() []any     { return nil }

type listExpr struct {
	items []expr
	tuple bool
}

func (e *listExpr) eval(f *frame) (any, error) {
	items, err := f.evalAll(make([]any, 0, len(e.items)), e.items)
	switch {
	case err != nil:
		return nil, err
	case e.tuple:
		return value.Tuple(items), nil
	}
	return f.literal(&value.List{Items: items}), nil
}

func (f *frame) evalAll(values []any, exprs []expr) ([]any, error) {
	for _, e := range exprs {
		v, err := e.eval(f)
		if err != nil {
			return nil, err
		}
		values = append(values, v)
	}
	return values, nil
}

type dictExpr struct{ keys, values []expr }

func (e *dictExpr) eval(f *frame) (any, error) {
	m := value.NewMap(len(e.keys))
	for i := range e.keys {
		key, err := e.keys[i].eval(f)
		if err == nil {
			err = checkKey(key)
		}
		if err != nil {
			return nil, err
		}
		v, err := e.values[i].eval(f)
		if err != nil {
			return nil, err
		}
		m.Set(key, v)
	}
	return f.literal(m), nil
}

func checkKey(key any) error {
	if err := whole(key); err != nil {
		return err
	}
	if !value.Hashable(key) {
		return fmt.Errorf("a value of the type %s cannot be a dictionary's key", value.TypeName(key))
	}
	return nil
}

type choiceExpr struct{ test, then, otherwise expr }

func (e *choiceExpr) eval(f *frame) (any, error) {
	yes, err := f.truth(e.test)
	switch {
	case err != nil:
		return nil, err
	case yes:
		return e.then.eval(f)
	}
	return e.otherwise.eval(f)
}

// logicExpr is "or" if it stops at true, and "and" if it stops at false.
type logicExpr struct {
	left, right expr
	stopAt      bool
}

func (e *logicExpr) eval(f *frame) (any, error) {
	left, err := f.use(e.left)
	if err != nil || value.Truth(left) == e.stopAt {
		return left, err
	}
	return e.right.eval(f)
}

type notExpr struct{ operand expr }

func (e *notExpr) eval(f *frame) (any, error) {
	yes, err := f.truth(e.operand)
	return !yes, err
}

type signExpr struct {
	negate  bool
	operand expr
}

func (e *signExpr) eval(f *frame) (any, error) {
	v, err := f.use(e.operand)
	if err != nil {
		return nil, err
	}
	if _, span := v.(value.Duration); !span && !value.IsNumber(v) {
		return nil, fmt.Errorf("a value of the type %s cannot have a sign", value.TypeName(v))
	}
	if e.negate {
		return operate("*", v, -1)
	}
	return operate("*", v, 1)
}

type binaryExpr struct {
	op          string
	left, right expr
}

func (e *binaryExpr) eval(f *frame) (any, error) {
	left, err := f.use(e.left)
	if err != nil {
		return nil, err
	}
	right, err := f.use(e.right)
	if err != nil {
		return nil, err
	}
	result, err := operate(e.op, left, right)
	if list, ok := left.(*value.List); ok && err == nil && f.literals[list] {
		return f.literal(result), nil
	}
	return result, err
}

type concatExpr []expr

func (e concatExpr) eval(f *frame) (any, error) {
	text := make([]byte, 0, 64)
	for _, part := range e {
		v, err := part.eval(f)
		if err != nil {
			return nil, err
		}
		piece, err := value.Printed(v)
		if err != nil {
			return nil, err
		}
		if len(text)+len(piece) > value.MaxText {
			return nil, value.ErrTextTooLong
		}
		text = append(text, piece...)
	}
	return string(text), nil
}

type compareExpr struct {
	first expr
	links []comparison
}

type comparison struct {
	op    string
	right expr
}

func (e *compareExpr) eval(f *frame) (any, error) {
	left, err := e.first.eval(f)
	if err != nil {
		return nil, err
	}
	for _, link := range e.links {
		right, owner, err := f.walk(link.right)
		if err != nil {
			return nil, err
		}
		if _, keysOnly := right.(*value.Map); !keysOnly || link.op != "in" || len(e.links) > 1 {
			right = f.resolve(right, owner)
		}
		if holds, err := compare(link.op, left, right); err != nil || !holds {
			return false, err
		}
		left = right
	}
	return true, nil
}

func compare(op string, left, right any) (bool, error) {
	switch op {
	case "==", "!=":
		equal, err := equals(left, right)
		return equal == (op == "=="), err
	case "in", "not in":
		if items, ok := value.Seq(right); ok && len(items) == 0 {
			return op != "in", nil
		}
		found, err := value.Contains(right, left)
		return found == (op == "in"), err
	}
	order, err := value.Compare(comparableClocks(left, right))
	if err != nil || isNaN(left) || isNaN(right) {
		return false, err
	}
	if order == 0 {
		return len(op) == 2, nil
	}
	return order < 0 == (op[0] == '<'), nil
}

// equals is ==. It fails with an undefined value only if the answer may depend on it.
func equals(left, right any) (bool, error) {
	if missing := firstUndefined([]any{left, right}, nil); missing != nil {
		return false, missing
	}
	if !isContainer(left) || !isContainer(right) {
		return value.Equal(left, right), nil
	}
	a, _ := value.Length(left)
	if b, _ := value.Length(right); a != b {
		return false, nil
	}
	return value.Equal(left, right), whole(left, right)
}

func isContainer(v any) bool {
	switch v.(type) {
	case *value.List, value.Tuple, *value.Map, value.Mapping:
		return true
	}
	return false
}

func isNaN(v any) bool {
	f, ok := v.(float64)
	return ok && math.IsNaN(f)
}

// definedExpr is the test defined or undefined, which has no need to resolve what its subject holds.
type definedExpr struct {
	subject expr
	want    bool
}

func (e *definedExpr) eval(f *frame) (any, error) {
	v, _, err := f.walk(e.subject)
	switch v := v.(type) {
	case *value.Undefined:
		return !e.want, v.Broken
	case blank:
		return !e.want, nil
	}
	return e.want, err
}
