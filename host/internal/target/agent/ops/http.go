//go:build !noweb

package ops

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"os"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/web/request"
)

// http makes one request. Redirects and challenges are the engine's to answer, so that it sees every host.
func (c *batchRun) http(index int, op *abi.HTTP, reply *abi.Reply) error {
	body, size, err := c.requestBody(index, op)
	if err != nil {
		return err
	}
	defer body.Close()
	client := request.Client{Env: c.environment(nil).get, Dir: c.Dir, Netrc: c.netrcPath(), Dial: c.dial}
	response, content, err := client.Send(c.ctx, op, body, size)
	if err != nil {
		return networkError(err)
	}
	defer content.Close()
	reply.HTTP = response
	err = c.receive(op, content, reply)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return failure(abi.CodeFailed, "the response broke off after %d bytes", reply.HTTP.Size)
	}
	return networkError(err)
}

// requestBody also returns the body's length, since many servers take no chunks.
func (c *batchRun) requestBody(index int, op *abi.HTTP) (body io.ReadCloser, size int64, err error) {
	var file *os.File
	switch {
	case op.Handle != 0:
		file, err = c.spool(index)
	case op.From != "":
		file, err = Open(c.Dir, op.From)
	default:
		return io.NopCloser(bytes.NewReader(op.Data)), int64(len(op.Data)), nil
	}
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = failure(abi.CodeFailed, "%s is not a regular file", op.From)
	}
	if err != nil {
		file.Close()
		return nil, 0, err
	}
	return file, info.Size(), nil
}

// spool returns a handle's content as a file without a name.
func (c *batchRun) spool(index int) (*os.File, error) {
	content, err := c.Content(index)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	file, err := os.CreateTemp(c.tempDir(), ".playwarden-")
	if err != nil {
		return nil, err
	}
	if err = cmp.Or(os.Remove(file.Name()), Copy(c.ctx, file, content)); err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

// receive reads a response's body into the place that the operation asks for.
func (c *batchRun) receive(op *abi.HTTP, body io.Reader, reply *abi.Reply) (err error) {
	tally := &tally{size: &reply.HTTP.Size}
	for _, name := range op.Checksums {
		if digests[name] == nil {
			return failure(abi.CodeFailed, "there is no checksum %q", name)
		}
		tally.digests = append(tally.digests, digests[name]())
	}
	body = io.TeeReader(body, tally)
	switch succeeded := reply.HTTP.Status/100 == 2; {
	case succeeded && op.Beside != "":
		reply.Path, err = c.saveBeside(op.Beside, body)
	case succeeded && op.Discard:
		err = Copy(c.ctx, io.Discard, body)
	default:
		if reply.Data, err = io.ReadAll(io.LimitReader(body, MaxData+1)); len(reply.Data) > MaxData {
			reply.Data = nil
			return failure(abi.CodeTooLarge, "the response is larger than the %d MiB that can be returned; save it to a file", MaxData>>20)
		}
	}
	for _, digest := range tally.digests {
		reply.HTTP.Checksums = append(reply.HTTP.Checksums, hex.EncodeToString(digest.Sum(nil)))
	}
	return err
}

// tally counts and digests what is written to it.
type tally struct {
	size    *int64
	digests []hash.Hash
}

func (t *tally) Write(p []byte) (int, error) {
	*t.size += int64(len(p))
	for _, digest := range t.digests {
		digest.Write(p)
	}
	return len(p), nil
}

// saveBeside writes content to a new private file in the folder of path, and returns its name. That ends like
// path, since some programs choose the format by the name.
func (c *batchRun) saveBeside(path string, content io.Reader) (string, error) {
	c.workBeside(c.abs(path))
	d, err := newDraft(c.abs(path))
	if err != nil {
		return "", pathError("write", path, err)
	}
	if err = Copy(c.ctx, d.file, content); err == nil {
		const maxSuffix = 150 // The whole name must fit.
		name := path[strings.LastIndexByte(path, '/')+1:]
		err = d.finish("-" + strings.ToValidUTF8(name[max(len(name)-maxSuffix, 0):], ""))
	} else if failed, ok := errors.AsType[*os.PathError](err); ok {
		err = pathError("write", path, failed)
	}
	if err != nil {
		d.discard()
		return "", err
	}
	c.Ledger.note(entryTemporary, under(c.workingDir(), d.name))
	return d.name, nil
}
