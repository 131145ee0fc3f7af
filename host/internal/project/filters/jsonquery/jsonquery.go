// Package jsonquery answers JMESPath queries about values, as Python's jmespath does.
//
// A library parses the query. Its own interpreter would lose the order of keys and turn integers into floats, so
// the syntax tree is walked here.
package jsonquery

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/jmespath-community/go-jmespath/pkg/parsing"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

type node = parsing.ASTNode

// Query is a parsed query. It is safe for concurrent use.
type Query struct {
	root     node
	literals []any
}

var quotedToken = regexp.MustCompile(`(?s)"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|` + "`(?:\\\\.|[^`\\\\])*`")

// maxLength bounds a query, and so how deep the parser recurses.
const maxLength = 64 << 10

// Parse reads a query.
func Parse(text string) (*Query, error) {
	if len(text) > maxLength {
		return nil, fmt.Errorf("the query is longer than %d KiB", maxLength>>10)
	}
	q := &Query{}
	// The parser gets a number in place of each literal, so that we can read those ourselves.
	numbered := quotedToken.ReplaceAllStringFunc(text, func(token string) string {
		if token[0] == '"' {
			return token
		}
		q.literals = append(q.literals, literal(token))
		return "`" + strconv.Itoa(len(q.literals)-1) + "`"
	})
	var err error
	if q.root, err = parsing.NewParser().Parse(numbered); err != nil {
		return nil, fmt.Errorf("%q is not a valid JMESPath query: %w", text, err)
	}
	return q, nil
}

// literal reads a raw string, or JSON in backticks. What is not JSON there is a string without its quotes.
func literal(token string) any {
	quote := token[:1]
	text := strings.ReplaceAll(token[1:len(token)-1], `\`+quote, quote)
	if quote == "'" {
		return text
	}
	for _, candidate := range []string{text, `"` + strings.TrimLeft(text, " \t\r\n") + `"`} {
		if v, err := value.ParseJSONString(candidate); err == nil {
			return v
		}
	}
	return &value.Undefined{Broken: fmt.Errorf("the literal %s is not JSON", token)}
}

// Search returns the answer for data. Where that depends on an *value.Undefined, it is the error.
func (q *Query) Search(data any) (any, error) {
	s := &search{literals: q.literals}
	result := s.eval(q.root, data)
	if s.err != nil {
		return nil, s.err
	}
	return result, nil
}

// search is one run of a query. It keeps the first error, and from then on every result is null.
type search struct {
	literals []any
	err      error
}

func (s *search) fail(err error) any {
	s.err = cmp.Or(s.err, err)
	return nil
}

func (s *search) eval(n node, current any) any {
	if s.err != nil {
		return nil
	}
	result := s.step(n, current)
	if missing, ok := result.(*value.Undefined); ok {
		return s.fail(missing)
	}
	return result
}

func (s *search) step(n node, current any) any {
	switch n.NodeType {
	case parsing.ASTIdentity, parsing.ASTCurrentNode:
		return current
	case parsing.ASTLiteral:
		return value.DeepCopy(s.literals[int(n.Value.(float64))])
	case parsing.ASTField:
		return field(current, n.Value.(string))
	case parsing.ASTIndex, parsing.ASTSlice:
		return s.subscript(n, current)
	case parsing.ASTSubexpression, parsing.ASTIndexExpression, parsing.ASTPipe:
		return s.eval(n.Children[1], s.eval(n.Children[0], current))
	case parsing.ASTProjection, parsing.ASTFilterProjection, parsing.ASTValueProjection:
		return s.project(n, s.eval(n.Children[0], current))
	case parsing.ASTFlatten:
		return flatten(s.eval(n.Children[0], current))
	case parsing.ASTMultiSelectList, parsing.ASTMultiSelectHash:
		return s.collect(n, current)
	case parsing.ASTNotExpression:
		return !truth(s.eval(n.Children[0], current))
	case parsing.ASTOrExpression, parsing.ASTAndExpression:
		if left := s.eval(n.Children[0], current); truth(left) == (n.NodeType == parsing.ASTOrExpression) {
			return left
		}
		return s.eval(n.Children[1], current)
	case parsing.ASTComparator:
		return s.compare(n.Value, s.eval(n.Children[0], current), s.eval(n.Children[1], current))
	case parsing.ASTExpRef:
		return expression(func(item any) any { return s.eval(n.Children[0], item) })
	case parsing.ASTFunctionExpression:
		return s.call(n.Value.(string), s.evalAll(n.Children, current))
	}
	return s.fail(errors.New("arithmetic, $ and let are not supported in a query"))
}

func (s *search) evalAll(nodes []node, current any) []any {
	results := make([]any, len(nodes))
	for i, n := range nodes {
		results[i] = s.eval(n, current)
	}
	return results
}

// truth differs from Python's in that zero is true.
func truth(v any) bool { return value.Truth(v) || kindOf(v) == "number" }

func field(object any, name string) (found any) {
	switch object := object.(type) {
	case *value.Map:
		found, _ = object.Get(name)
	case value.Mapping:
		found, _ = object.Lookup(name)
	}
	return found
}

func (s *search) subscript(n node, current any) any {
	list, ok := current.(*value.List)
	if !ok {
		return nil
	}
	size := len(list.Items)
	if i, isIndex := n.Value.(int); isIndex {
		if i < -size || i >= size {
			return nil
		}
		return list.Items[(i+size)%size]
	}
	parts, step := n.Value.([]*int), 1
	if parts[2] != nil {
		step = min(max(*parts[2], -size-1), size+1)
	}
	if step == 0 {
		return s.fail(errors.New("a slice's step cannot be zero"))
	}
	bounds, lowest := [2]int{0, size}, 0
	if step < 0 {
		bounds, lowest = [2]int{size - 1, -1}, -1
	}
	for i, given := range parts[:2] {
		if given != nil && *given < 0 {
			bounds[i] = max(*given+size, lowest)
		} else if given != nil {
			bounds[i] = min(*given, size+lowest)
		}
	}
	result := value.NewList()
	for i := bounds[0]; (bounds[1]-i)*step > 0; i += step {
		result.Append(list.Items[i])
	}
	return result
}

func (s *search) project(n node, source any) any {
	if n.NodeType == parsing.ASTValueProjection {
		source = valuesOf(source)
	}
	list, ok := source.(*value.List)
	if !ok {
		return nil
	}
	results := value.NewList()
	for _, item := range list.Items {
		if missing, ok := item.(*value.Undefined); ok {
			return missing
		}
		if n.NodeType == parsing.ASTFilterProjection && !truth(s.eval(n.Children[2], item)) {
			continue
		}
		if result := s.eval(n.Children[1], item); result != nil {
			results.Append(result)
		}
	}
	return results
}

func valuesOf(object any) any {
	m, ok := value.AsMap(object)
	if !ok {
		return nil
	}
	values := value.NewList()
	for _, item := range m.All() {
		values.Append(item)
	}
	return values
}

func flatten(v any) any {
	list, ok := v.(*value.List)
	if !ok {
		return nil
	}
	var flat []any
	for _, item := range list.Items {
		if inner, ok := item.(*value.List); ok {
			flat = append(flat, inner.Items...)
		} else {
			flat = append(flat, item)
		}
	}
	return value.NewList(flat...)
}

func (s *search) collect(n node, current any) any {
	if current == nil {
		return nil
	}
	if n.NodeType == parsing.ASTMultiSelectList {
		return value.NewList(s.evalAll(n.Children, current)...)
	}
	m := value.NewMap(len(n.Children))
	for _, pair := range n.Children {
		m.Set(pair.Value, s.eval(pair.Children[0], current))
	}
	return m
}

func (s *search) compare(operator, left, right any) any {
	if missing := value.FindUndefined(value.Tuple{left, right}); missing != nil {
		return missing
	}
	if operator == parsing.TOKEQ || operator == parsing.TOKNE {
		return (kindOf(left) == kindOf(right) && value.Equal(left, right)) == (operator == parsing.TOKEQ)
	}
	if !fits(left, ordered) || !fits(right, ordered) {
		return nil
	}
	order := s.order(left, right)
	return order < 0 && (operator == parsing.TOKLT || operator == parsing.TOKLTE) ||
		order > 0 && (operator == parsing.TOKGT || operator == parsing.TOKGTE) ||
		order == 0 && (operator == parsing.TOKLTE || operator == parsing.TOKGTE)
}

func (s *search) order(a, b any) int {
	order, err := value.Compare(a, b)
	s.fail(err)
	return order
}
