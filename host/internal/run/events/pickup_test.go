package events

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

func saved(t *testing.T, count int) pickups {
	var files pickups
	dir := t.TempDir()
	for i := range count {
		path := filepath.Join(dir, strconv.Itoa(i))
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
		files.add(path)
	}
	return files
}

func TestTheRunWaitsForASlowReader(t *testing.T) {
	files := saved(t, 5)
	go func() {
		for _, path := range files {
			time.Sleep(10 * time.Millisecond)
			_ = os.Remove(path) // If it stays, the test fails.
		}
	}()
	files.wait(time.Minute)
	if exists(files[len(files)-1]) {
		t.Error("the wait ended before the last file was read")
	}
}

func TestTheRunGivesUpOnAReaderThatHasStopped(t *testing.T) {
	files := saved(t, 3)
	if err := os.Remove(files[0]); err != nil {
		t.Fatal(err)
	}
	files.wait(20 * time.Millisecond)
	if !exists(files[2]) {
		t.Error("a file that was never read is gone")
	}
}
