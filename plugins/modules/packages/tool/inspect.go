package tool

import (
	"cmp"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/download"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/sdk/module"
)

// IsURL tells a URL from a path or a name.
func IsURL(source string) bool { return strings.Contains(source, "://") }

// Inspect runs a program on a package's file, which is a path or a URL, and returns the file's path and the output.
//
// Check mode may not write a download, so there the program reads the file's start from a pipe, and the path is "".
// The output is "" too if the server insists on sending more than fits in a reply.
func Inspect(c *module.Call, source string, validateCerts bool, argv ...string) (path, output string, err error) {
	request := download.Request(source, validateCerts)
	exec := Exec(argv...)
	switch _, local := download.LocalPath(source); {
	case strings.HasPrefix(source, "/"):
		path = source
	case !IsURL(source):
		path = "./" + source
	case local || !c.Check:
		path, err = download.File(c, request)
	default:
		request.Headers = append(request.Headers, abi.Header{Name: "Range", Value: "bytes=0-4194303"})
		if exec.Stdin, err = download.Bytes(c, request); module.Is(err, abi.CodeTooLarge) {
			return "", "", nil
		}
	}
	if err != nil {
		return "", "", err
	}
	exec.Argv = append(exec.Argv, cmp.Or(path, "/dev/stdin"))
	exit, err := program.Do(c, exec)
	if err != nil {
		return "", "", err
	}
	return path, string(exit.Stdout), nil
}
