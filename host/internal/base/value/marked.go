package value

import "html"

// A marked string is a Markup or a Vaulted. Both exist only inside templates: what leaves the templar holds a plain
// string in their place, so that no other part of the engine can miss one. The functions of this package take them as
// strings.

// Markup is text that needs no more escaping for HTML, as the filters safe and escape give it.
type Markup string

// Vaulted is the text of an inline vault. As long as nothing changes it, to_yaml writes it encrypted again.
type Vaulted struct{ Text, Ciphertext string }

// Sealed returns v in the form in which a variable holds it.
func (v Vaulted) Sealed() *Encrypted {
	return &Encrypted{Ciphertext: v.Ciphertext, Kept: true, Open: func() (string, error) { return v.Text, nil }}
}

// IsMarked reports whether v is a marked string.
func IsMarked(v any) bool {
	switch v.(type) {
	case Markup, Vaulted:
		return true
	}
	return false
}

// Unmarked returns a marked string as a plain one, and any other value as it is.
func Unmarked(v any) any {
	switch v := v.(type) {
	case Markup:
		return string(v)
	case Vaulted:
		return v.Text
	}
	return v
}

// AsString returns the text of a plain or a marked string.
func AsString(v any) (string, bool) {
	switch v := v.(type) {
	case string:
		return v, true
	case Markup:
		return string(v), true
	case Vaulted:
		return v.Text, true
	}
	return "", false
}

// Escape returns v as it prints, made safe for HTML. Markup is so already.
func Escape(v any) (Markup, error) {
	if markup, ok := v.(Markup); ok {
		return markup, nil
	}
	text, err := Printed(v)
	return Markup(html.EscapeString(text)), err
}

// AsMarkup makes Markup of a string, or of each string in a list or a tuple.
func AsMarkup(v any) any { return mapTexts(v, func(text string) any { return Markup(text) }) }

// HandBack puts subject in the place of a result, or of a result's item, that has its text. It is for the operations
// that in Python return their very operand, mark included, when they have nothing to change.
func HandBack(subject, result any) any {
	original, _ := AsString(subject)
	return mapTexts(result, func(text string) any {
		if IsMarked(subject) && text == original {
			return subject
		}
		return text
	})
}

func mapTexts(v any, convert func(string) any) any {
	if text, ok := v.(string); ok {
		return convert(text)
	}
	items, ok := Seq(v)
	if !ok {
		return v
	}
	converted := make([]any, len(items))
	for i, item := range items {
		converted[i] = mapTexts(item, convert)
	}
	if _, tuple := v.(Tuple); tuple {
		return Tuple(converted)
	}
	return NewList(converted...)
}
