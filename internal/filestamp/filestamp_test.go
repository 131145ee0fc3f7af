package filestamp

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	date := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	if err := os.Chtimes(path, date, date); err != nil {
		t.Fatal(err)
	}
}

func TestSameSizeAndDateIsStillAChange(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	absent := Of(path)
	if !absent.Unchanged(Of(path)) || (Stamp{}).Unchanged(Of(path)) {
		t.Error("a missing file must match its own stamp, and not the zero one")
	}
	write(t, path, "one")
	early := Of(path)
	write(t, path, "two")
	if absent.Unchanged(Of(path)) || early.Unchanged(Of(path)) {
		t.Error("a write went unnoticed")
	}

	late := Of(path)
	for deadline := time.Now().Add(10 * time.Second); !late.Unchanged(Of(path)); late = Of(path) {
		if time.Now().After(deadline) {
			t.Fatal("a file that is left alone never counts as unchanged")
		}
		time.Sleep(10 * time.Millisecond)
	}
	write(t, path, "six")
	if late.Unchanged(Of(path)) || !late.Differs(Of(path)) {
		t.Error("a write that kept the size and the date went unnoticed")
	}
}

func TestAStampSettlesAfterOneTick(t *testing.T) {
	fine, coarse := time.Unix(100, 1), time.Unix(100, 0)
	if settled(fine, fine.Add(time.Millisecond)) || !settled(fine, fine.Add(time.Second)) {
		t.Error("wrong with nanoseconds")
	}
	if settled(coarse, coarse.Add(time.Second)) || !settled(coarse, coarse.Add(3*time.Second)) {
		t.Error("wrong with whole seconds")
	}
}
