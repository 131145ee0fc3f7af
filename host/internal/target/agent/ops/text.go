package ops

import (
	"bufio"
	"cmp"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/textedit"
)

// patience is how long a batch may work on texts, besides a second for each MiB that it reads of them.
var patience = 30 * time.Second

// maxGrowth keeps an edit from filling the disk.
const maxGrowth = 1 << 30

// textPlaces lets only as many texts be worked on as there are processors, since each may be in memory whole. It matters
// where many hosts are one machine.
var textPlaces = make(chan struct{}, runtime.GOMAXPROCS(0))

// longestTurn keeps a runaway pattern from holding up the others.
const longestTurn = 3 * time.Second

// leastFreed is the size of a text whose memory is given back at once, or the next reading would come on top of it.
const leastFreed = 32 << 20

// textFile is an open file that is being searched or edited.
type textFile struct {
	*batchRun
	path  string
	file  *os.File
	began time.Time
	// seen is what has been read, and want what the file must start with, until that has been checked.
	seen abi.Seen
	want *abi.Seen
}

// withText opens a file, and has work go through its text. It returns what was read, and the size of its text.
func (c *batchRun) withText(path string, d abi.Decoding, want *abi.Seen, work func(textedit.Text) error) (abi.Seen, int64, error) {
	file, err := Open(c.Dir, path)
	if err != nil {
		return abi.Seen{}, 0, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = failure(abi.CodeFailed, "%s is not a regular file", path)
	}
	if err != nil {
		return abi.Seen{}, 0, err
	}
	select {
	case textPlaces <- struct{}{}:
		leave := sync.OnceFunc(func() { <-textPlaces })
		defer leave()
		defer time.AfterFunc(longestTurn, leave).Stop()
	case <-c.ctx.Done():
		return abi.Seen{}, 0, c.ctx.Err()
	}
	f := &textFile{batchRun: c, path: path, file: file, began: time.Now(), want: want}
	defer func() { c.overtime = f.overtimeNow() }()
	reader, err := textedit.NewReader(f, info.Size(), d)
	if err != nil {
		return abi.Seen{}, 0, err
	}
	err = work(textedit.Text{Next: reader.Next, Interrupt: f.interrupt, MaxGrowth: maxGrowth})
	if reader.Release() >= leastFreed {
		debug.FreeOSMemory()
	}
	return f.seen, reader.Size, err
}

func (f *textFile) Read(p []byte) (int, error) {
	if err := f.ctx.Err(); err != nil {
		return 0, err
	}
	if f.want != nil && f.seen == *f.want {
		f.want = nil
	}
	if f.want != nil {
		p = p[:min(int64(len(p)), max(f.want.Size-f.seen.Size, 0))]
	}
	n, err := f.file.Read(p)
	f.seen = abi.Seen{Size: f.seen.Size + int64(n), CRC32: crc32.Update(f.seen.CRC32, crc32.IEEETable, p[:n])}
	if f.want != nil && n == 0 && (err == nil || errors.Is(err, io.EOF)) {
		return 0, failure(abi.CodeChanged, "%s was changed by another program while it was being edited", f.path)
	}
	return n, err
}

// overtimeNow returns how much longer the batch has worked on texts than their sizes account for.
func (f *textFile) overtimeNow() time.Duration {
	return max(f.overtime+time.Since(f.began)-time.Duration(f.seen.Size)*(time.Second>>20), 0)
}

func (f *textFile) interrupt() error {
	if f.overtimeNow() > patience {
		return failure(abi.CodeTimeout, "the regular expression took more than %s on %s, besides a second for each MiB", patience, f.path)
	}
	return f.ctx.Err()
}

// readOrSearch answers a Read.
func (c *batchRun) readOrSearch(op *abi.Read, reply *abi.Reply) (err error) {
	if op.Search != nil {
		// The reading reports any error.
		if info, err := os.Stat(c.abs(op.Path)); err == nil && info.Mode().IsRegular() && info.Size() > op.Search.Above {
			return c.search(op.Path, op.Search, reply)
		}
	}
	reply.Data, err = c.read(op)
	return err
}

func (c *batchRun) search(path string, op *abi.Search, reply *abi.Reply) error {
	info := new(abi.TextInfo)
	var quoted string
	seen, size, err := c.withText(path, op.Decoding, nil, func(text textedit.Text) (err error) {
		info.Match, quoted, err = textedit.Find(text, &op.Query)
		for atEnd := op.Early; !atEnd && err == nil; {
			var block string
			block, err = text.Next(false)
			atEnd = block == ""
		}
		return err
	})
	switch {
	case err != nil:
		return err
	case len(quoted) > MaxData:
		return failure(abi.CodeTooLarge, "the match in %s is longer than %d MiB", path, MaxData>>20)
	case !op.Early:
		info.Size, info.Seen = size, &seen
	}
	reply.Text, reply.Data = info, []byte(quoted)
	return nil
}

func (c *batchRun) preview(op *abi.Preview, reply *abi.Reply) error {
	_, _, err := c.withText(op.Path, op.Edit.Decoding, op.Edit.Seen, func(text textedit.Text) (err error) {
		reply.Text, reply.Count, err = textedit.Preview(text, op)
		return err
	})
	return err
}

// editedFile is the content that an edit makes of a file, while it is being worked out.
type editedFile struct {
	*io.PipeReader
	working sync.WaitGroup
}

// Close waits for the work to end, which shares the batch's state.
func (f *editedFile) Close() error {
	f.PipeReader.Close()
	f.working.Wait()
	return nil
}

// openEdited returns a file's content after an edit. By its end, the number of replacements has been added to count.
func (c *batchRun) openEdited(path string, edit *abi.Edit, count *int) io.ReadCloser {
	in, out := io.Pipe()
	f := &editedFile{PipeReader: in}
	f.working.Go(func() {
		buffered := bufio.NewWriterSize(out, len(copyBuffer{}))
		_, _, err := c.withText(path, edit.Decoding, edit.Seen, func(text textedit.Text) error {
			replaced, err := textedit.Apply(text, edit, textedit.Encoding(buffered, edit.Decoding))
			*count += replaced
			return cmp.Or(err, buffered.Flush())
		})
		out.CloseWithError(err)
	})
	return f
}
