package filestamp

import (
	"syscall"
	"time"
)

func deviceAndTimes(stat *syscall.Stat_t) (device uint64, modified, changed time.Time) {
	return uint64(stat.Dev), time.Unix(stat.Mtimespec.Unix()), time.Unix(stat.Ctimespec.Unix())
}
