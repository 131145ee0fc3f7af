package jinja

import (
	"strconv"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

// output collects what a template or a macro gives. One piece keeps its type, and more are joined as text.
type output struct {
	pieces int
	first  any
	text   []byte
	// muted is set after extends, from where on only the parent gives output.
	muted bool
}

func (o *output) write(v any) error {
	if v == nil {
		return nil
	}
	switch o.pieces++; o.pieces {
	case 1:
		o.first = v
		return nil
	case 2:
		o.text = make([]byte, 0, 64)
		if err := o.appendText(o.first); err != nil {
			return err
		}
	}
	return o.appendText(v)
}

func (o *output) appendText(v any) error {
	if n, ok := v.(int); ok {
		o.text = strconv.AppendInt(o.text, int64(n), 10)
		return nil
	}
	text, err := Text(v)
	if len(o.text)+len(text) > value.MaxText {
		return value.ErrTextTooLong
	}
	o.text = append(o.text, text...)
	return err
}

func (o *output) result() any {
	if o.pieces > 1 {
		return string(o.text)
	}
	return o.first
}

// Text returns a value as a template prints it.
func Text(v any) (string, error) {
	switch v := v.(type) {
	case string:
		return v, nil
	case value.Markup, value.Vaulted:
		return value.Str(v), nil
	case value.Bytes:
		return string(v), nil
	case nil, value.Omitted:
		return "", nil
	}
	v, _, err := (&finisher{purpose: forText}).start(v)
	if err != nil {
		return "", err
	}
	return value.Printed(v)
}
