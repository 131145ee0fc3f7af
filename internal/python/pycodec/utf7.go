package pycodec

import (
	"encoding/base64"
	"errors"
	"regexp"
	"strings"

	"github.com/playwarden/playwarden/internal/python/charset"
)

// UTF-7 (RFC 2152) writes most of ASCII as it is, and each run of other characters as a plus sign and the Base64 of
// its UTF-16.

const base64Digits = `A-Za-z0-9+/`

var utf16BE, _ = charset.Find("utf-16-be") // it is always there

var (
	// A plus sign that starts no run is written as an empty one. The second group is what makes a run end in a minus sign.
	plainRun   = regexp.MustCompile(`\+|([^\t\n\r -\[\]-}][^\t\n\r -*,-\[\]-}]*)([-` + base64Digits + `]|$)?`)
	encodedRun = regexp.MustCompile(`\+[` + base64Digits + `]*-?`)
)

func encodeUTF7(text string) (string, error) {
	var out strings.Builder
	done := 0
	for _, at := range plainRun.FindAllStringSubmatchIndex(text, -1) {
		out.WriteString(text[done:at[0]] + "+")
		if at[2] < 0 {
			out.WriteByte('-')
			done = at[1]
			continue
		}
		units, err := utf16BE.Encode(text[at[2]:at[3]])
		if err != nil {
			return "", err
		}
		out.WriteString(base64.RawStdEncoding.EncodeToString(units))
		if at[4] >= 0 {
			out.WriteByte('-')
		}
		done = at[3]
	}
	return out.String() + text[done:], nil
}

func decodeUTF7(data string) (string, error) {
	valid := !strings.ContainsFunc(data, isWide)
	text := encodedRun.ReplaceAllStringFunc(data, func(run string) string {
		if run == "+-" {
			return "+"
		}
		units, err := base64.RawStdEncoding.DecodeString(strings.TrimSuffix(run[1:], "-"))
		decoded, unfit := utf16BE.Decode(units)
		valid = valid && err == nil && unfit == nil
		return decoded
	})
	if !valid {
		return "", errors.New("the content is not valid utf-7")
	}
	return text, nil
}
