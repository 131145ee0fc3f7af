package events

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/playwarden/playwarden/abi"
)

// watched returns what is shown of a text for each way of cutting it into pieces of one size.
func watched(t *testing.T, text string, sizes []int, secrets ...string) map[int]string {
	t.Helper()
	shown, o := map[int]string{}, options(t, nil)
	o.Listen = func(e abi.Event) { shown[e.TaskID] += e.Message }
	r := open(t, o)
	for _, secret := range secrets {
		r.Secret(secret)
	}
	for _, size := range sizes {
		watch := r.Watch(abi.Event{TaskID: size, Host: "web"})
		for piece := range slices.Chunk([]byte(text), size) {
			watch(abi.Stdout, piece)
		}
		watch(abi.Stdout, nil)
	}
	r.finish(t)
	return shown
}

func TestLiveOutputIsTheSameHoweverItIsCut(t *testing.T) {
	const text = "é the hunter2 word\r\n\r\nab\ncd\nef\nab\nno\nxyz\n1%\r2%\r\r\n\x1b]0;\xff\x07 last hunter2"
	const want = "é the ******** word\n\n********\nab\nno\n********\n1%\n2%\n\\u001b]0;\ufffd\\u0007 last ********\n"
	sizes := []int{1, 2, 3, 5, 7, 11, len(text)}
	shown := watched(t, text, sizes, "hunter2", "ab\ncd\nef", "xyz")
	for _, size := range sizes {
		if got := shown[size]; got != want {
			t.Errorf("in pieces of %d: got %q, want %q", size, got, want)
		}
	}
}

func TestLongLineIsPartedBetweenSecretsAndCharacters(t *testing.T) {
	const count = 20000
	sizes := []int{4093, 4099, 32 << 10}
	shown := watched(t, strings.Repeat("世界hunter2", count), sizes, "hunter2")
	for _, size := range sizes {
		if parts := strings.Count(shown[size], "\n"); parts < 3 {
			t.Errorf("in pieces of %d, the line came in %d parts", size, parts)
		}
		if strings.ReplaceAll(shown[size], "\n", "") != strings.Repeat("世界********", count) {
			t.Errorf("in pieces of %d, a secret or a character was cut", size)
		}
	}
}

func busy(hosts int) *progress {
	p := &progress{began: time.Unix(0, 0), tasks: map[int]*taskProgress{}, working: map[string]work{}}
	p.note(&abi.Event{Type: abi.EventTaskStart, TaskID: 7, Task: &abi.Task{Name: "nginx : Install\nthe packages"}})
	p.tasks[7].hosts = hosts
	for i := range hosts {
		p.note(&abi.Event{Type: abi.EventHostStart, TaskID: 7, Host: fmt.Sprint("web", i), Time: int64(i) * 1e6})
	}
	return p
}

func TestStatusText(t *testing.T) {
	p := busy(40)
	p.note(&abi.Event{Type: abi.EventResult, TaskID: 7, Host: "web0", Status: abi.StatusFailed})
	p.note(&abi.Event{Type: abi.EventResult, TaskID: 7, Host: "web2", Status: abi.StatusFailed, Ignored: true})
	for width, want := range map[int]string{
		119: "1:01:05 | task 1: nginx : Install the packages | 2/40 done | 1 failed | waiting for web1 (1:01:04), web3, web4 +35",
		65:  "1:01:05 | 2/40 done | 1 failed | waiting for web1 (1:01:04) +37",
		79:  "1:01:05 | task 1: ngi.. | 2/40 done | 1 failed | waiting for web1 (1:01:04) +37",
	} {
		if got := p.text(width, time.Unix(3665, 0)); got != want {
			t.Errorf("in %d columns:\n got %q\nwant %q", width, got, want)
		}
	}
	if p.note(&abi.Event{Type: abi.EventRecap}); p.text(80, time.Now()) != "" {
		t.Error("the status line outlasts the recap")
	}
}

func BenchmarkStatusOfOneStep(b *testing.B) {
	p := busy(10000)
	for b.Loop() {
		p.note(&abi.Event{Type: abi.EventResult, TaskID: 7, Host: "web77"})
		p.note(&abi.Event{Type: abi.EventHostStart, TaskID: 7, Host: "web77"})
	}
}

func BenchmarkStatusTextAt10000Hosts(b *testing.B) {
	p := busy(10000)
	for b.Loop() {
		p.text(200, time.Now())
	}
}
