package yamltext

import "cmp"

// EmitCanonical returns one document in YAML's canonical form: each node has its tag, each scalar double quotes, and
// each item a line.
func EmitCanonical(root Node, l Layout) string {
	l.ExplicitStart = true
	e := start(l)
	e.indent = 0
	e.freshLine()
	e.canonical(&root)
	return e.end()
}

func (e *emitter) canonical(n *Node) {
	e.indent += e.Indent
	if n.Kind == Scalar {
		e.token(cmp.Or(n.Tag, "!!str"))
		e.token(`"`)
		e.escaped([]rune(n.Text), true)
		e.attach(`"`)
		e.indent -= e.Indent
		return
	}
	opener, closer, step := "!!seq [", "]", 1
	if n.Kind == Mapping {
		opener, closer, step = "!!map {", "}", 2
	}
	e.token(opener)
	for i := 0; i < len(n.Items); i += step {
		e.freshLine()
		if n.Kind == Mapping {
			e.token("?")
			e.canonical(&n.Items[i])
			e.freshLine()
			e.token(":")
		}
		e.canonical(&n.Items[i+step-1])
		e.attach(",")
	}
	e.indent -= e.Indent
	if len(n.Items) > 0 {
		e.freshLine()
	}
	e.attach(closer)
}
