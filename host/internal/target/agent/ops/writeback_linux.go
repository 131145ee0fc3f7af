package ops

import (
	"os"

	"golang.org/x/sys/unix"
)

func startWriteBack(file *os.File, offset, length int64) {
	_ = unix.SyncFileRange(int(file.Fd()), offset, length, unix.SYNC_FILE_RANGE_WRITE) // The sync reports what fails.
}
