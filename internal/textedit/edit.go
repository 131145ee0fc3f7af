package textedit

import (
	"fmt"
	"io"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/python/pyre"
)

// editor works out an edit's replacements, block by block.
type editor struct {
	*abi.Edit
	// finder is nil for an edit without Each.
	finder   *finder
	template pyre.Template
	// with is the text of the present replacement.
	with  []byte
	count int
	// growth is what the replacements so far have added.
	growth, maxGrowth int64
}

func newEditor(t Text, edit *abi.Edit) (e *editor, err error) {
	e = &editor{Edit: edit, maxGrowth: t.MaxGrowth + int64(len(edit.Text))}
	if edit.Each != nil {
		e.finder, err = newFinder(t, edit.Each)
	}
	if err == nil && e.needsAll() {
		e.template, err = e.finder.re.Template(edit.Text)
	}
	return e, err
}

func (e *editor) needsAll() bool { return e.Each != nil && e.Each.In == abi.InText }

// replacements visits those in the block at base, until visit returns false. With lasts only until it returns.
func (e *editor) replacements(block string, base int64, visit func(start, end int, with []byte) bool) (err error) {
	counted := func(start, end int) bool {
		e.count++
		e.growth += int64(len(e.with) - (end - start))
		return e.growth <= e.maxGrowth && visit(start, end, e.with)
	}
	from, to := clip(e.Stretch, block, base)
	skip := min(max(within(e.Skip, block, base), from), to)
	switch {
	case e.needsAll():
		err = e.finder.matcher.Each(block[from:to], skip-from, func(m *pyre.Match) bool {
			start, end := m.Span(0)
			e.with = e.template.Append(e.with[:0], m)
			return counted(from+start, from+end)
		})
	case e.Each != nil:
		e.with = append(e.with[:0], e.Text...)
		err = e.finder.eachLine(block, skip, to, false, counted)
	case e.count > 0: // The stretch began in an earlier block.
		visit(from, to, nil)
	case e.From <= base+int64(len(block)):
		if e.EndLine && from > 0 && block[from-1] != '\n' {
			e.with = append(e.with, '\n')
		}
		e.with = append(e.with, e.Text...)
		counted(from, to)
	}
	if e.growth > e.maxGrowth {
		return fmt.Errorf("the text would grow by more than %d MiB", e.maxGrowth>>20)
	}
	return err
}

// Writer takes an edited text.
type Writer interface {
	io.Writer
	io.StringWriter
}

// Apply writes the edited text, and returns the number of replacements.
func Apply(t Text, edit *abi.Edit, out Writer) (count int, err error) {
	e, err := newEditor(t, edit)
	if err != nil {
		return 0, err
	}
	err = t.blocks(e.needsAll(), func(block string, base int64) (bool, error) {
		var failure error
		copied := 0
		err := e.replacements(block, base, func(start, end int, with []byte) bool {
			_, failure = out.WriteString(block[copied:start])
			if failure == nil {
				_, failure = out.Write(with)
			}
			copied = end
			return failure == nil
		})
		if err != nil {
			return false, err
		}
		if failure == nil {
			_, failure = out.WriteString(block[copied:])
		}
		return true, failure
	})
	if err == nil && e.Each == nil && e.count == 0 {
		err = fmt.Errorf("the text ends before the offset %d", edit.From)
	}
	return e.count, err
}
