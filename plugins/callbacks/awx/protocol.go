package main

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/callback"
)

// object is a JSON object that is being built: its members, each as text.
type object []string

// with returns o and one more member. An absent value adds nothing.
func (o object) with(key string, v callback.Value) object {
	if v == "" {
		return o
	}
	return append(slices.Clip(o), string(callback.Quote(key)+":"+v))
}

func (o object) text(key, text string) object { return o.with(key, callback.Quote(text)) }

func (o object) json() callback.Value { return callback.Value("{" + strings.Join(o, ",") + "}") }

// mark prints the sequence that starts an event in the output, or with an empty object ends one. It is base64 in
// pieces, each of which moves the cursor back over itself, between two commands to erase the line.
func mark(o object) {
	const eraseLine, pieceSize = "\x1b[K", 78
	callback.Print(eraseLine)
	for piece := range slices.Chunk(base64.StdEncoding.AppendEncode(nil, []byte(o.json())), pieceSize) {
		callback.Print(string(piece) + "\x1b[" + strconv.Itoa(len(piece)) + "D")
	}
	callback.Print(eraseLine)
}

// begin starts an event. All that is printed until the next mark is its output.
func (r *reporter) begin(uuid string, event object) error {
	if r.options.Get("data_dir").Text() == "" {
		mark(event)
		return nil
	}
	// The runner reads the file only once it has seen the mark, so the file needs no atomic write.
	err := callback.Save(abi.Save{Option: "data_dir", Name: "job_events/" + uuid + "-partial.json", Data: []byte(event.json()), Append: true})
	if err == nil {
		mark(object{}.text("uuid", uuid))
	}
	return err
}

func newUUID() string {
	id := make([]byte, 16)
	rand.Read(id)
	id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80
	digits := hex.EncodeToString(id)
	return digits[:8] + "-" + digits[8:12] + "-" + digits[12:16] + "-" + digits[16:20] + "-" + digits[20:]
}

func timestamp(micros int64) string {
	return time.UnixMicro(micros).UTC().Format("2006-01-02T15:04:05.000000")
}
