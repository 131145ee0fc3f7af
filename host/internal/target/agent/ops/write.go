package ops

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/playwarden/playwarden/abi"
)

func (c *batchRun) write(index int, op *abi.Write, reply *abi.Reply) error {
	path := c.abs(op.Path)
	old, err := inspect(path, false)
	switch {
	case err != nil:
		return err
	case old.Type == abi.Directory:
		return pathError("write", path, syscall.EISDIR)
	case old.Type == abi.BlockDevice || old.Type == abi.CharDevice:
		return failure(abi.CodeFailed, "%s is a device, and is not replaced with a file", op.Path)
	}
	content, err := c.content(index, op, &reply.Count)
	if err != nil {
		return err
	}
	defer content.Close()

	c.workBeside(path)
	like, attrs := old, op.Attrs
	draft, err := newDraft(path)
	inPlace := old.Type != abi.Symlink && cannotReplace(err) && c.mayOverwrite(op)
	if inPlace { // The content waits elsewhere, and stays private there.
		like, attrs = &abi.File{}, abi.Attrs{Mode: new(uint32(0o600))}
		elsewhere := under(c.tempDir(), filepath.Base(path))
		c.workBeside(elsewhere)
		draft, err = newDraft(elsewhere)
	}
	if err != nil {
		return pathError("write", path, err)
	}
	defer draft.discard()
	if err := draft.fill(c.ctx, content, like, attrs); err != nil {
		return err
	}
	if err := c.validate(draft, op.Validate, reply); err != nil {
		return err
	}
	if op.Backup {
		if reply.Path, err = c.backUp(op.Path); err != nil {
			return err
		}
	}
	if err := c.install(draft, old, op, inPlace); err != nil {
		return err
	}
	reply.File, err = c.stat(abi.Stat{Path: op.Path})
	return err
}

func (c *batchRun) content(index int, op *abi.Write, replacements *int) (io.ReadCloser, error) {
	switch {
	case op.Handle != 0:
		return c.Content(index)
	case op.Join != nil:
		return c.join(op.Join, replacements), nil
	case op.From != "":
		return Open(c.Dir, op.From)
	}
	return io.NopCloser(bytes.NewReader(op.Data)), nil
}

// cannotReplace reports whether err leaves open that the file could be written in place.
func cannotReplace(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EBUSY) || errors.Is(err, syscall.EROFS) ||
		errors.Is(err, syscall.EXDEV) || errors.Is(err, syscall.ENOENT)
}

func (c *batchRun) validate(d *draft, command []string, reply *abi.Reply) error {
	if len(command) == 0 {
		return nil
	}
	// Some validators choose the format by the extension.
	if err := d.finish(filepath.Ext(d.destination)); err != nil {
		return err
	}
	p := program{Dir: c.Dir, Env: c.environment(nil)}
	for _, word := range command {
		p.Argv = append(p.Argv, strings.ReplaceAll(c.expand(word, p.Env), "%s", d.name))
	}
	exit, err := p.run(c.ctx)
	if err != nil || exit.Code == 0 {
		return err
	}
	reply.Exit = exit
	return failure(abi.CodeRejected, "%s refused the new content of %s, with exit code %d", command[0], d.destination, exit.Code)
}

func (c *batchRun) install(d *draft, old *abi.File, op *abi.Write, inPlace bool) (err error) {
	if err := c.ctx.Err(); err != nil {
		return err
	}
	var keptFlags *uint32
	if old.Type == abi.Regular && op.Flags == nil {
		keptFlags, _ = inodeFlags(old.Path)
	}
	if !inPlace {
		err = d.commit()
		inPlace = old.Type != abi.Symlink && cannotReplace(err) && c.mayOverwrite(op)
	}
	switch {
	case inPlace:
		if err := d.finish(""); err != nil {
			return err
		}
		return overwrite(old.Path, d.name, op.Attrs)
	case err != nil:
		return err
	case op.Flags != nil:
		return setInodeFlags(old.Path, *op.Flags)
	case keptFlags != nil:
		keepFlags(old.Path, *keptFlags)
	}
	return nil
}

// keepFlags gives a new file those of its predecessor's flags that a person chose, where the file system lets it.
func keepFlags(path string, old uint32) {
	const chosen = 0xcf // chattr's s, u, c, S, d and A
	if old&chosen == 0 {
		return
	}
	if now, _ := inodeFlags(path); now != nil {
		_ = setInodeFlags(path, *now|old&chosen)
	}
}

// overwrite copies a file onto another, which is not atomic.
func overwrite(path, from string, attrs abi.Attrs) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, source)
	if err := cmp.Or(err, file.Close()); err != nil {
		return err
	}
	return change(path, false, attrs)
}

// backUp copies a file to NAME.NUMBER.DATE@TIME~, and returns that name, or "" if there is no file. The number is the
// process id, or a higher one if the file was already backed up within this second.
func (c *batchRun) backUp(path string) (string, error) {
	old, err := inspect(c.abs(path), true)
	if err != nil || old.Type != abi.Regular {
		return "", err
	}
	old.Path = cmp.Or(old.Real, old.Path)
	content, err := Open("", old.Path)
	if err != nil {
		return "", err
	}
	defer content.Close()
	var name string
	for number := os.Getpid(); ; number++ {
		name = fmt.Sprintf("%s.%d.%s~", path, number, c.now().Format("2006-01-02@15:04:05"))
		if _, err := os.Lstat(c.abs(name)); err != nil {
			break
		}
	}
	draft, err := newDraft(c.abs(name))
	if err != nil {
		return "", pathError("back up", path, err)
	}
	defer draft.discard()
	if err := draft.fill(c.ctx, content, old, abi.Attrs{Atime: &old.Atime, Mtime: &old.Mtime}); err != nil {
		return "", err
	}
	if err := draft.commit(); err != nil {
		return "", err
	}
	return name, nil
}

// mayOverwrite reports whether a file that cannot be replaced may be written in place.
func (c *batchRun) mayOverwrite(op *abi.Write) bool {
	if op.Unsafe != nil {
		return *op.Unsafe
	}
	setting, _ := c.environment(nil).get("ANSIBLE_UNSAFE_WRITES")
	return slices.Contains([]string{"1", "on", "t", "true", "y", "yes"}, strings.ToLower(strings.TrimSpace(setting)))
}
