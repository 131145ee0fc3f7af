package ops

import "os"

func startWriteBack(*os.File, int64, int64) {}
