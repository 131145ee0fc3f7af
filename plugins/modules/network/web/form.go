package web

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"mime"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/plugins/modules/shared/pytext"
	"github.com/playwarden/playwarden/sdk/module"
)

const formType = "application/x-www-form-urlencoded"

// urlencode encodes a dict, or a list of pairs. A list as a value repeats its key, and null is left out.
func urlencode(body json.RawMessage) ([]byte, error) {
	var fields []string
	add := func(key string, value json.RawMessage) {
		items, _ := pytext.Items(value)
		for _, item := range slices.DeleteFunc(items, pytext.IsNone) {
			fields = append(fields, url.QueryEscape(key)+"="+url.QueryEscape(pytext.Str(item)))
		}
	}
	unfit := errors.New("failed to parse body as form_urlencoded: it must be a dict, or a list of pairs")
	var dict module.Object
	if pairs, isList := pytext.Items(body); isList {
		for _, raw := range pairs {
			pair, _ := pytext.Items(raw)
			if len(pair) != 2 {
				return nil, unfit
			}
			add(pytext.Str(pair[0]), pair[1])
		}
	} else if !pytext.IsNone(body) && json.Unmarshal(body, &dict) != nil {
		return nil, unfit
	}
	for key, value := range dict.All() {
		raw, _ := value.(json.RawMessage)
		add(key, raw)
	}
	return []byte(strings.Join(fields, "&")), nil
}

// part is one field of a multipart body.
type part struct {
	Content  string `json:"content"`
	Filename string `json:"filename"`
	MIMEType string `json:"mime_type"`
	Encoding string `json:"multipart_encoding"`
}

// partTypes are those of common extensions that the mime package lacks where there is no system table.
var partTypes = map[string]string{
	".txt": "text/plain", ".csv": "text/csv", ".zip": "application/zip", ".tar": "application/x-tar", ".sh": "text/x-sh",
}

var errNoMapping = errors.New("failed to parse body as form-multipart: body must be mapping")

// multipart encodes a dict of fields, in the order of their names. read returns the file that a field names.
func multipart(body json.RawMessage, read func(field, path string) ([]byte, error)) (data []byte, contentType string, err error) {
	var fields map[string]json.RawMessage
	if json.Unmarshal(body, &fields) != nil || fields == nil {
		return nil, "", errNoMapping
	}
	boundary := rand.Text()
	var out bytes.Buffer
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		var p part
		if text, isText := pytext.String(fields[name]); isText {
			p = part{Content: text, MIMEType: "text/plain"}
		} else if json.Unmarshal(fields[name], &p) != nil || p.Content == "" && p.Filename == "" {
			return nil, "", fmt.Errorf("failed to parse body as form-multipart: %s must be a string, or a dict with filename or content", name)
		}
		out.WriteString("--" + boundary + "\r\n")
		if err := p.write(&out, name, read); err != nil {
			return nil, "", err
		}
	}
	out.WriteString("--" + boundary + "--\r\n")
	return out.Bytes(), `multipart/form-data; boundary="` + boundary + `"`, nil
}

func (p part) write(out *bytes.Buffer, name string, read func(field, path string) ([]byte, error)) (err error) {
	content := []byte(p.Content)
	if p.Content == "" && p.Filename != "" {
		if content, err = read(name, p.Filename); err != nil {
			return err
		}
		var label string
		if content, label, err = transferEncode(content, cmp.Or(p.Encoding, "base64")); err != nil {
			return err
		}
		out.WriteString("Content-Transfer-Encoding: " + label + "\r\n")
	}
	extension := strings.ToLower(path.Ext(p.Filename))
	guessed, _, _ := strings.Cut(cmp.Or(partTypes[extension], mime.TypeByExtension(extension)), ";")
	quote := strings.NewReplacer(`"`, `\"`, `\`, `\\`, "\r", "%0D", "\n", "%0A").Replace
	fmt.Fprintf(out, "Content-Type: %s\r\nContent-Disposition: form-data; name=\"%s\"",
		cmp.Or(p.MIMEType, guessed, "application/octet-stream"), quote(name))
	if p.Filename != "" {
		fmt.Fprintf(out, `; filename="%s"`, quote(path.Base(p.Filename)))
	}
	fmt.Fprintf(out, "\r\n\r\n%s\r\n", content)
	return nil
}

func transferEncode(content []byte, encoding string) (encoded []byte, label string, err error) {
	const bytesPerLine = 57
	switch {
	case encoding == "base64":
		for line := range slices.Chunk(content, bytesPerLine) {
			encoded = append(base64.StdEncoding.AppendEncode(encoded, line), "\r\n"...)
		}
		return encoded, encoding, nil
	case encoding != "7or8bit":
		return nil, "", fmt.Errorf("multipart_encoding must be base64 or 7or8bit, and not %q", encoding)
	case slices.ContainsFunc(content, func(b byte) bool { return b > 127 }):
		return content, "8bit", nil
	}
	return content, "7bit", nil
}
