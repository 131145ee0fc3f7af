package filestamp

import (
	"syscall"
	"time"
)

func deviceAndTimes(stat *syscall.Stat_t) (device uint64, modified, changed time.Time) {
	return stat.Dev, time.Unix(stat.Mtim.Unix()), time.Unix(stat.Ctim.Unix())
}
