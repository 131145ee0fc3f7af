// Package yaml reads and writes values as YAML 1.1, the way Ansible does.
package yaml

import (
	"errors"
	"io"
	"strings"

	goyaml "gopkg.in/yaml.v3"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// Options say how a text is read.
type Options struct {
	// Trusted says that the user wrote the text, so that its strings may be templates.
	Trusted bool
	// Note, if set, is told each trusted string that is not a template.
	Note func(text string)
	// Decrypt opens a !vault value, once, when it is first used.
	Decrypt func(ciphertext string) (string, error)
	Warn    diag.Warn
	// HideSource keeps every part of the text out of messages.
	HideSource bool
	// OnlyYAML reads even valid JSON by YAML's rules, under which 1e3 is a string.
	OnlyYAML bool
	// DuplicateKeys is "error" or "ignore". Anything else gives a warning.
	DuplicateKeys string
}

// Parse reads a text that holds one document. It returns nil if there is none. Its errors are *diag.Error.
func Parse(name string, data []byte, o Options) (any, error) {
	documents, err := parse(name, data, o, true)
	if len(documents) == 0 {
		return nil, err
	}
	return documents[0], nil
}

// ParseAll reads a text that holds any number of documents.
func ParseAll(name string, data []byte, o Options) ([]any, error) {
	return parse(name, data, o, false)
}

func parse(name string, data []byte, o Options, single bool) ([]any, error) {
	b := &builder{Options: o, file: &diag.File{Path: name}}
	text, err := b.decode(data)
	if err != nil {
		return nil, err
	}
	if !o.OnlyYAML {
		parsed, notJSON := value.JSONReader{File: b.file}.Parse(text)
		if notJSON == nil {
			document, err := b.fromJSON(parsed, diag.Pos{File: b.file, Line: 1, Col: 1}, 0)
			if err != nil {
				return nil, err
			}
			return []any{document}, nil
		}
	}
	nodes, err := b.compose(text)
	if err != nil {
		return nil, err
	}
	if single && len(nodes) > 1 {
		return nil, diag.Errorf(b.pos(nodes[1]), "a second YAML document starts here, but only one is allowed").
			WithHint("remove this --- line, or move what follows it to another file")
	}
	documents := make([]any, len(nodes))
	for i, node := range nodes {
		if documents[i], err = b.build(node.Content[0], o.Trusted); err != nil {
			return nil, err
		}
	}
	return documents, nil
}

// compose returns the text's documents as trees of nodes.
func (b *builder) compose(text string) ([]*goyaml.Node, error) {
	if rest, ok := strings.CutPrefix(text, "%YAML 1.2"); ok {
		text = "%YAML 1.1" + rest // PyYAML accepts the directive and reads 1.1 all the same; the library refuses it
	}
	if len(text) >= simpleFrom {
		if document := readSimple(text); document != nil {
			return []*goyaml.Node{document}, nil
		}
	}
	nodes, problem := readNodes(text)
	if problem == nil {
		return nodes, nil
	}
	if masked, m := mask(text); masked != text {
		if nodes, problem = readNodes(masked); problem == nil {
			for _, node := range nodes {
				m.restore(node)
			}
			return nodes, nil
		}
	}
	return nil, b.explain(problem, text)
}

func readNodes(text string) ([]*goyaml.Node, *syntaxProblem) {
	decoder := goyaml.NewDecoder(strings.NewReader(text))
	var nodes []*goyaml.Node
	for {
		node := new(goyaml.Node)
		if err := decoder.Decode(node); errors.Is(err, io.EOF) {
			return nodes, nil
		} else if err != nil {
			return nil, problemOf(decoder, err)
		}
		nodes = append(nodes, node)
	}
}
