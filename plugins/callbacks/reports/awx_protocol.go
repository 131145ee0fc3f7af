package main

import (
	"encoding/base64"
	"slices"
	"strconv"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/callback"
)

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
	err := callback.Save(abi.Save{Option: "data_dir", Name: "job_events/" + uuid + "-partial.json", Data: []byte(event.json()), Append: true, Pickup: true})
	if err == nil {
		mark(object{}.text("uuid", uuid))
	}
	return err
}
