package cli

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// PaceCollector lets a small heap grow by a fixed amount between collections, and a large one by at most a half. Go's
// default, which doubles any heap, collects a short run too often and costs a large fleet too much memory. It changes
// the whole process, so it is for the command alone. GOGC turns it off.
func PaceCollector() {
	if os.Getenv("GOGC") == "" {
		pace(struct{}{})
	}
}

func pace(struct{}) {
	// Go takes any smaller heap for one of 4 MiB.
	const smallest, room = 4 << 20, 40 << 20
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	metrics.Read(samples)
	live, scanned := max(samples[0].Value.Uint64(), smallest), samples[1].Value.Uint64()
	growth := max(room, live/2)
	// A collection costs only what it scans, so a heap that is mostly programs' output is cheap to keep tight.
	if live > room && scanned < live/4 {
		growth = max(room/4, 2*scanned)
	}
	percent := max(100*growth/live, 1)
	debug.SetGCPercent(int(percent))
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
