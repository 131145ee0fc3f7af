package protocol

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
	"github.com/playwarden/playwarden/internal/testing/testfuzz"
)

func frame(kind byte, length int, data []byte) []byte {
	return append(binary.BigEndian.AppendUint32([]byte{kind, 0, 0, 0, 1}, uint32(length)), data...)
}

func dataFrames(data []byte) (all []byte) {
	for part := range slices.Chunk(data, maxFrame) {
		all = append(all, frame(frameData, len(part), part)...)
	}
	return all
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

// hostileAgent returns a client whose first call is answered with these bytes.
func hostileAgent(t *testing.T, answer []byte) *Client {
	in, agent := io.Pipe()
	t.Cleanup(func() { in.Close() })
	var once sync.Once
	return NewClient(in, writerFunc(func(p []byte) (int, error) {
		once.Do(func() {
			go func() {
				_, _ = agent.Write(answer)
				agent.Close()
			}()
		})
		return len(p), nil
	}))
}

var (
	statOp = abi.Op{Stat: &abi.Stat{}}
	walkOp = abi.Op{Walk: &abi.Walk{}}
	execOp = abi.Op{Exec: &abi.Exec{Live: true}}
)

func TestHostileAgent(t *testing.T) {
	for name, answer := range map[string][]byte{
		"text":              []byte("Welcome to this server!\n"),
		"a huge frame":      frame(frameData, 1<<31, nil),
		"a new stream":      frame(frameOpen, 0, nil),
		"a dropped call":    frame(frameClose, 0, nil),
		"a huge chunk":      dataFrames([]byte{255, 255, 255, 255}),
		"an unknown field":  dataFrames(appendChunk(nil, []byte{100, 0, 0})),
		"a field twice":     dataFrames(appendChunk(nil, []byte{2, 1, 0, 2, 1, 0, 0})),
		"bytes left over":   dataFrames(appendChunk(nil, []byte{2, 1, 0, 0, 0})),
		"a reply with none": dataFrames(appendReply(nil, abi.Reply{})),
	} {
		if _, err := hostileAgent(t, answer).Do(t.Context(), ops.Batch{Ops: []abi.Op{statOp}}); !errors.Is(err, ErrMalformed) {
			t.Errorf("%s gave %v", name, err)
		}
	}
	m := newMux(io.Discard)
	m.open()
	if err := m.receive(bytes.NewReader(dataFrames(make([]byte, window+1))), nil); !errors.Is(err, ErrMalformed) {
		t.Errorf("a flood gave %v", err)
	}
}

func allocatedBy(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestRepliesCannotBalloon(t *testing.T) {
	// files is a reply with a list of files that has a length, and so many empty ones.
	files := func(length, count int) []byte {
		field, _ := reflect.TypeFor[abi.Reply]().FieldByName("Files")
		return appendChunk(nil, append(appendLength(appendLength(nil, field.Index[0]+1), length), make([]byte, count+1)...))
	}
	announce := func(head []byte, length int) []byte { return binary.BigEndian.AppendUint32(head, uint32(length)) }
	for name, c := range map[string]struct {
		to     abi.Op
		answer []byte
	}{
		"empty files":           {walkOp, files(ops.MaxEntries+1, ops.MaxEntries+1)},
		"files that never come": {walkOp, files(ops.MaxEntries, 1)},
		"files nobody asked":    {statOp, files(maxPlainElements+1, maxPlainElements+1)},
		"a long description":    {statOp, announce(nil, maxPlainBytes+1)},
		"more than a read has":  {statOp, announce(appendChunk(nil, []byte{0}), ops.MaxData+1)},
	} {
		var err error
		allocated := allocatedBy(func() { _, err = newDecoder(bytes.NewReader(c.answer)).reply(c.to) })
		if !errors.Is(err, ErrMalformed) || allocated > 16<<20 {
			t.Errorf("%s took %d MiB, and gave %v", name, allocated>>20, err)
		}
	}
	promise := bytes.NewReader(announce(nil, maxMessage))
	if allocated := allocatedBy(func() { _, _ = newDecoder(promise).reply(walkOp) }); allocated > 16<<20 {
		t.Errorf("bytes that were only announced took %d MiB", allocated>>20)
	}
}

// FuzzReplies has each kind of call hear the bytes, both as they are and within sound frames.
func FuzzReplies(f *testing.F) {
	exit := abi.Reply{Exit: &abi.Exit{Code: 1, Stdout: []byte("out"), Stderr: []byte("err")}}
	replies := appendReply(appendReply(nil, abi.Reply{File: &abi.File{Path: "a"}, Files: []abi.File{{}, {}}, Data: []byte("x")}), exit)
	pieces := appendChunk(appendChunk(nil, []byte{abi.Stdout, 'a', '\n'}), nil)
	testfuzz.Seed(f, string(replies), string(slices.Concat(pieces, replies)), string(appendReply(pieces, exit)),
		string(slices.Concat(frame(frameCredit, 9, nil), dataFrames(replies), frame(frameClose, 0, nil))))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, answer := range [][]byte{data, dataFrames(data)} {
			for _, watch := range []ops.Watcher{nil, func(int, []byte) {}} {
				got, err := hostileAgent(t, answer).Do(t.Context(), ops.Batch{Ops: []abi.Op{statOp, execOp}, Watch: watch})
				if err == nil && (got[0].File == nil && got[0].Error == nil || got[1].Exit == nil && got[1].Error == nil) {
					t.Error("a reply without its answer got through")
				}
			}
			var content bytes.Buffer
			if _ = hostileAgent(t, answer).Download(t.Context(), "", "file", &content); content.Len() > len(data) {
				t.Errorf("%d bytes became %d", len(data), content.Len())
			}
			attached := ops.Batch{Ops: []abi.Op{execOp}}
			got, err := hostileAgent(t, answer).Attach(t.Context(), attached, ops.Standard, strings.NewReader("in"), io.Discard)
			if err == nil && got.Exit == nil && got.Error == nil {
				t.Error("an attached program ended without an exit")
			}
		}
	})
}

// FuzzRequests has the agent's side take frames apart, as far as the content of each operation. It carries out
// none, since a damaged request could name any file.
func FuzzRequests(f *testing.F) {
	batch := ops.Batch{Dir: "dir", Env: map[string]string{"A": "b"}, Ops: []abi.Op{
		{Write: &abi.Write{Path: "a", Handle: 1}}, execOp, {Write: &abi.Write{Path: "b", Handle: 2}},
	}}
	call := bytes.NewBuffer(appendMessage(nil, &request{Batch: batch, Watched: true}))
	for range 2 {
		_ = sendContent(call, func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("content")), nil })
	}
	opened := frame(frameOpen, call.Len(), call.Bytes())
	testfuzz.Seed(f, string(opened), string(slices.Concat(frame(frameOpen, 0, nil), dataFrames(call.Bytes()), frame(frameQuit, 0, nil))),
		string(slices.Concat(opened, frame(frameCredit, 1, nil), frame(frameClose, 0, nil), opened)))
	f.Fuzz(func(t *testing.T, data []byte) {
		var streams []*stream
		if newMux(io.Discard).receive(bytes.NewReader(data), func(s *stream) { streams = append(streams, s) }) == nil {
			t.Fatal("the end of the input went unnoticed")
		}
		for _, s := range streams {
			if !errors.Is(s.ctx.Err(), context.Canceled) {
				t.Fatal("a call outlives its connection")
			}
			var req request
			if newDecoder(s).value(&req, maxMessage, maxElements) == nil {
				readContents(t, s, req.Ops, len(data))
			}
		}
	})
}

func readContents(t *testing.T, s *stream, all []abi.Op, most int) {
	open := contents(s, all)
	for i, op := range all {
		if !streams(op) {
			continue
		}
		content, err := open(i)
		if err != nil {
			continue
		}
		if n, _ := io.Copy(io.Discard, content); n > int64(most) {
			t.Errorf("%d bytes became %d", most, n)
		}
	}
}
