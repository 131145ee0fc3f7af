package filestamp

import (
	"syscall"
	"time"
)

func deviceAndChangeTime(stat *syscall.Stat_t) (uint64, time.Time) {
	return uint64(stat.Dev), time.Unix(stat.Ctimespec.Unix())
}
