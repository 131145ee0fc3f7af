package cli

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

func TestThePaceFollowsTheHeap(t *testing.T) {
	t.Setenv("GOGC", "")
	PaceCollector()
	await := func(what string, reached func(percent uint64) bool) {
		percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		for range 1000 {
			runtime.GC()
			time.Sleep(time.Millisecond)
			if metrics.Read(percent); reached(percent[0].Value.Uint64()) {
				return
			}
		}
		t.Fatalf("%s heap may grow by %d%%", what, percent[0].Value.Uint64())
	}
	pointers := make([]*int, 10<<20)
	await("a large", func(percent uint64) bool { return percent == 50 })
	runtime.KeepAlive(pointers)
	text := make([]byte, 200<<20)
	await("a mostly plain", func(percent uint64) bool { return percent < 20 })
	runtime.KeepAlive(text)
	await("a small", func(percent uint64) bool { return percent > 100 })
}
