package bounded

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"
)

func TestReadAllKeepsEveryByte(t *testing.T) {
	data := make([]byte, 9<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	for _, size := range []int{0, 1, 511, 512, 513, 1024, len(data)} {
		got, err := ReadAll(iotest.DataErrReader(bytes.NewReader(data[:size])))
		if err != nil || !bytes.Equal(got, data[:size]) {
			t.Errorf("of %d bytes, got %d and %v", size, len(got), err)
		}
	}
}

func TestRemarksKeepTheEnd(t *testing.T) {
	var r Remarks
	_, _ = r.Write(make([]byte, 1<<20))
	_, _ = r.Write([]byte("the cause"))
	if got := r.String(); len(got) != 64<<10 || !strings.HasSuffix(got, "the cause") {
		t.Errorf("got %d bytes", len(got))
	}
}
