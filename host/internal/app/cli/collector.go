package cli

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// PaceCollector lets a small heap grow by a fixed amount between collections, and a large one by only a half. Go's
// default, which doubles any heap, collects a short run too often and costs a large fleet too much memory. It changes
// the whole process, so it is for the command alone. GOGC turns it off.
func PaceCollector() {
	if os.Getenv("GOGC") == "" {
		pace(struct{}{})
	}
}

func pace(struct{}) {
	// Go takes any smaller heap for one of 4 MiB.
	const smallest, room, leastPercent = 4 << 20, 40 << 20, 50
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent := 100 * room / max(live[0].Value.Uint64(), smallest)
	debug.SetGCPercent(max(int(percent), leastPercent))
	// On a busy machine the next call comes late. A small heap's percentage, taken of one that has grown meanwhile,
	// would allow hundreds of megabytes.
	if os.Getenv("GOMEMLIMIT") == "" {
		limit := int64(math.MaxInt64)
		if percent > 100 {
			limit = 3 * room
		}
		debug.SetMemoryLimit(limit)
	}
	// The next collection frees this, and so calls again. With a pointer in it, it has an allocation to itself.
	runtime.AddCleanup(new(*int), pace, struct{}{})
}
