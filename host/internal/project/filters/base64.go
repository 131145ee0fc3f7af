package filters

import (
	"encoding/base64"
	"errors"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/internal/python/charset"
	"github.com/playwarden/playwarden/internal/python/pycodec"
)

func base64Filters() table {
	return table{
		"b64encode": define(base64Encode, "encoding urlsafe", "utf-8", false),
		"b64decode": define(base64Decode, "encoding urlsafe", "utf-8", false),
	}
}

// textOrBytes returns the content of bytes, and anything else as it prints.
func textOrBytes(v any) string {
	if data, ok := v.(value.Bytes); ok {
		return string(data)
	}
	return value.Str(v)
}

// content is textOrBytes for an argument.
func (a *args) content(i int) string {
	if data, ok := a.values[i].(value.Bytes); ok {
		return string(data)
	}
	return a.made(value.Printed(a.values[i]))
}

// data returns an argument that must be a string or bytes.
func (a *args) data(i int) string {
	if data, ok := a.values[i].(value.Bytes); ok {
		return string(data)
	}
	return a.str(i)
}

// isUTF8 reports whether an argument names UTF-8, under which any bytes pass.
func (a *args) isUTF8(i int) bool {
	found, err := charset.Find(a.str(i))
	return err == nil && found.IsUTF8()
}

func base64Encode(a *args) (any, error) {
	data := a.content(0)
	if !a.isUTF8(1) {
		data = a.made(pycodec.Encode(data, a.str(1), "strict"))
	}
	if a.truth(2) {
		return base64.URLEncoding.EncodeToString([]byte(data)), nil
	}
	return base64.StdEncoding.EncodeToString([]byte(data)), nil
}

var fromURLAlphabet = strings.NewReplacer("-", "+", "_", "/")

func base64Decode(a *args) (any, error) {
	text := a.content(0)
	if a.truth(2) {
		text = fromURLAlphabet.Replace(text)
	}
	data, err := lenientBase64(text)
	if !a.isUTF8(1) && err == nil {
		return pycodec.Decode(string(data), a.str(1), "strict")
	}
	return string(data), err
}

// lenientBase64 skips characters that are not of the alphabet, and stops at the first complete padding.
func lenientBase64(text string) ([]byte, error) {
	digits, padding := make([]byte, 0, len(text)), 0
	for _, c := range []byte(text) {
		switch {
		case c >= 'a' && c <= 'z', c >= 'A' && c <= 'Z', c >= '/' && c <= '9', c == '+':
			digits, padding = append(digits, c), 0
		case c == '=' && len(digits)%4 >= 2:
			if padding++; len(digits)%4+padding == 4 {
				return base64.RawStdEncoding.AppendDecode(nil, digits)
			}
		}
	}
	if len(digits)%4 != 0 {
		return nil, errors.New("its input is not Base64: the end or its padding is missing")
	}
	return base64.RawStdEncoding.AppendDecode(nil, digits)
}
