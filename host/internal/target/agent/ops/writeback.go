package ops

import (
	"io"
	"os"
)

// WriteBack returns a writer for a new file that will be synced. The disk starts on each stretch as soon as that is
// written, so the sync of a large file has little left to wait for.
func WriteBack(file *os.File) io.Writer { return &writeBack{file: file} }

type writeBack struct {
	file             *os.File
	started, written int64
}

func (w *writeBack) Write(p []byte) (int, error) {
	const stretch = 8 << 20
	n, err := w.file.Write(p)
	if w.written += int64(n); w.written-w.started >= stretch {
		startWriteBack(w.file, w.started, w.written-w.started)
		w.started = w.written
	}
	return n, err
}
