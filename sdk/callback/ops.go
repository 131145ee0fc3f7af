package callback

import (
	"encoding/base64"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/internal/guest"
)

// Save writes a file at or under the path that one of the callback's options names. The manifest must ask for
// abi.CapController, and mark that option as writable. An error is an *abi.Error.
func Save(file abi.Save) error {
	return perform(`{"save":{"option":` + string(Quote(file.Option)) + `,"name":` + string(Quote(file.Name)) +
		`,"append":` + strconv.FormatBool(file.Append) + `,"pickup":` + strconv.FormatBool(file.Pickup) +
		`,"mode":` + strconv.Itoa(int(file.Mode)) + `,"data":"` + base64.StdEncoding.EncodeToString(file.Data) + `"}}`)
}

// Send has the engine make an HTTP request in the background. The response is not passed on: the engine warns the user
// of requests that fail. The manifest must ask for abi.CapNetwork. An error is an *abi.Error, with abi.CodeTooLarge
// if too many requests are waiting.
func Send(method, url string, headers []abi.Header, body []byte) error {
	lines := make([]string, len(headers))
	for i, header := range headers {
		lines[i] = `{"name":` + string(Quote(header.Name)) + `,"value":` + string(Quote(header.Value)) + `}`
	}
	return perform(`{"http":{"method":` + string(Quote(method)) + `,"url":` + string(Quote(url)) +
		`,"headers":[` + strings.Join(lines, ",") + `],"data":"` + base64.StdEncoding.EncodeToString(body) + `"}}`)
}

func perform(op string) error {
	for reply := range Value(guest.Call([]byte(`{"ops":[` + op + `]}`))).Get("replies").Items() {
		if problem := reply.Get("error"); problem.IsObject() {
			return &abi.Error{Code: abi.Code(problem.Get("code").Text()), Errno: problem.Get("errno").Int(), Message: problem.Get("message").Text()}
		}
	}
	return nil
}
