package filestamp

import (
	"syscall"
	"time"
)

func deviceAndChangeTime(stat *syscall.Stat_t) (uint64, time.Time) {
	return stat.Dev, time.Unix(stat.Ctim.Unix())
}
