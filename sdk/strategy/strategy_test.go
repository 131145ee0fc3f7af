//go:build !wasip1

package strategy

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/internal/guest"
)

// tell makes one call as the engine would, and returns the output.
func tell(records ...abi.Record) (output []byte) {
	guest.Native.Input = nil
	for _, r := range records {
		guest.Native.Input = r.Append(guest.Native.Input)
	}
	guest.Native.Output = func(data []byte) { output = append(output, data...) }
	serve(uint32(len(guest.Native.Input)))
	return output
}

func TestANameThatIsNotRegistered(t *testing.T) {
	r, _, err := abi.NextRecord(tell(abi.Record{Type: abi.RecordBegin, Text: "missing"}))
	if err != nil || r.Type != abi.RecordError {
		t.Errorf("got %+v, %v", r, err)
	}
}

// The batch keeps its totals and its queue as it goes. Here they are worked out afresh after each random report.
func TestTheBatchAgreesWithItsHosts(t *testing.T) {
	const hosts = 12
	random := rand.New(rand.NewPCG(1, 2))
	guest.Native.StepOrder = func(a, b uint32) int { return cmp.Compare(b, a) }
	Register("random", func(b *Batch) {
		count := func(test func(*Host) bool) (n int) {
			for _, host := range b.Hosts {
				if test(host) {
					n++
				}
			}
			return n
		}
		running := count(func(h *Host) bool { return h.State() == Running })
		inside := count(func(h *Host) bool { return h.Entered() && h.State() != Done })
		failed := count(func(h *Host) bool { return h.State() == Done && h.Outcome == abi.OutcomeFailed })
		if b.Running() != running || b.Inside() != inside || b.Failed() != failed {
			t.Fatalf("running, inside and failed are %d, %d, %d; want %d, %d, %d", b.Running(), b.Inside(), b.Failed(), running, inside, failed)
		}
		want := slices.DeleteFunc(slices.Clone(b.Hosts), func(h *Host) bool { return h.State() != Waiting })
		if len(want) > 0 {
			first := slices.MinFunc(want, func(x, y *Host) int { return x.Step.Compare(y.Step) }).Step
			want = slices.DeleteFunc(want, func(h *Host) bool { return h.Step != first })
		}
		if got := b.Earliest(); !slices.Equal(got, want) {
			t.Fatalf("the earliest hosts are %v, want %v", got, want)
		}
		b.Wave(want[:random.IntN(len(want)+1)])
	})

	records := []abi.Record{{Type: abi.RecordBegin, Text: "random"}}
	for host := range uint32(hosts) {
		records = append(records, abi.Record{Type: abi.RecordHost}, abi.Record{Type: abi.RecordReady, Host: host})
	}
	for range 2000 {
		tell(records...)
		records = nil
		for range random.IntN(4) {
			r := abi.Record{Type: abi.RecordReady, Host: random.Uint32N(hosts), Number: random.Uint32N(5)}
			if random.IntN(8) == 0 {
				r.Type, r.Outcome = abi.RecordDone, abi.OutcomeFailed
			}
			records = append(records, r)
		}
	}
}
