package main

import (
	"crypto/rand"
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

func (o object) flag(key string, set bool) object {
	return o.with(key, callback.Value(strconv.FormatBool(set)))
}

// handedOver returns a result as Ansible hands it to callbacks: without failed and skipped, and always with changed.
func handedOver(e *abi.Event) object {
	var result object
	changed := e.Status == abi.StatusChanged
	for key, v := range callback.Value(e.Result).Members() {
		if key == "changed" {
			changed = changed || v.Bool()
		} else if key != "failed" && key != "skipped" {
			result = append(result, object{}.with(key, v)...)
		}
	}
	return result.flag("changed", changed)
}

func inSeconds(micros int64) string { return strconv.FormatFloat(float64(micros)/1e6, 'f', 6, 64) }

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
