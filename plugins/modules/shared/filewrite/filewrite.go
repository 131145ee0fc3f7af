// Package filewrite replaces a file's content as a task asks: with its attributes, after a validate command, and
// with a backup. The options are those of attributes.yml and writing.yml.
package filewrite

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/python/shellwords"
	"github.com/playwarden/playwarden/plugins/modules/shared/attrs"
	"github.com/playwarden/playwarden/sdk/module"
)

// Args are the options, to be embedded in a module's arguments.
type Args struct {
	attrs.Args
	Backup   bool   `json:"backup"`
	Validate string `json:"validate"`
}

// Op completes a write that has its path and content, and takes the place of old. Call the setter's Finish after it.
func (a Args) Op(s *attrs.Setter, old *abi.File, write abi.Write) (op abi.Op, err error) {
	if old.Type != abi.Regular {
		old = s.Blank(write.Path, abi.Regular)
	}
	if write.Attrs, err = s.Initial(old); err != nil {
		return op, err
	}
	write.Backup, write.Unsafe = a.Backup, a.UnsafeWrites
	write.Validate, err = a.command()
	return abi.Op{Write: &write}, err
}

func (a Args) command() ([]string, error) {
	if a.Validate == "" {
		return nil, nil
	}
	if !strings.Contains(a.Validate, "%s") {
		return nil, fmt.Errorf("validate must contain %%s: %s", a.Validate)
	}
	words, err := shellwords.Split(strings.ReplaceAll(a.Validate, "%%", "%"))
	if err != nil {
		return nil, fmt.Errorf("validate cannot be split into words: %w", err)
	}
	return words, nil
}

// Explain returns the error of a write's reply, if it has one, with the output of a validate command that said no.
func Explain(reply *abi.Reply) error {
	switch {
	case reply.Error == nil:
		return nil
	case reply.Error.Code != abi.CodeRejected || reply.Exit == nil:
		return reply.Error
	}
	code, stdout, stderr := reply.Exit.Code, string(reply.Exit.Stdout), string(reply.Exit.Stderr)
	return module.Fail("failed to validate: rc:%d error:%s", code, cmp.Or(stderr, stdout)).
		With("exit_status", code).With("stdout", stdout).With("stderr", stderr)
}

// Folder returns the folder that holds path. Unlike path.Dir it leaves .. alone, since that may follow a link.
func Folder(path string) string {
	i := strings.LastIndexByte(path, '/')
	if i < 0 {
		return "."
	}
	return cmp.Or(strings.TrimRight(path[:i], "/"), "/")
}

// Join returns the path of name in a folder, and like Folder does not tidy it.
func Join(folder, name string) string {
	if name == "" {
		return folder
	}
	return strings.TrimSuffix(folder, "/") + "/" + name
}
