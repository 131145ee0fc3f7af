package plugin_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/grant"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/manifest"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/manual"
	"github.com/playwarden/playwarden/internal/testing/testfuzz"
)

// A manifest that is accepted can be shown safely, and all that it asks for can be granted.
func FuzzManifest(f *testing.F) {
	testfuzz.Seed(f,
		`{"abi":1,"plugins":[{"name":"a.b.c","aliases":["d"],"kind":"module","summary":"\u001b[2J","capabilities":["read","controller"]}]}`,
		`{"abi":1,"plugins":[{"name":"m","kind":"module","options":[{"name":"a","env":["SOME_LONG_NAME_OF_A_VARIABLE"],"default":[1]}]}]}`,
	)
	f.Fuzz(func(t *testing.T, section []byte) {
		m, err := manifest.Verify([]byte(withManifest(string(section))))
		if err != nil {
			return
		}
		for i := range m.Plugins {
			if text := manual.Page(&m.Plugins[i], "", "") + manual.Requests(&m.Plugins[i], plugin.Takes(&m.Plugins[i])); strings.ContainsAny(text, "\x1b\r\x00") {
				t.Errorf("the manifest steers the terminal: %q", text)
			}
		}
		if asked := grant.Asked(m.Plugins...); len(asked) > 0 {
			if again, err := grant.ParseList(asked.String()); err != nil || !reflect.DeepEqual(again, asked) {
				t.Errorf("%s reads back as %s, %v", asked, again, err)
			}
		}
	})
}

// What the engine checks is what the target gets, although the request is encoded again on the way.
func FuzzRequest(f *testing.F) {
	testfuzz.Seed(f,
		`{"ops":[{"try":true,"read":{"path":"/etc/motd","offset":12}},{"exec":{"argv":["uname","-r"],"env":{"A":"b"}}}]}`,
		`{"ops":[{"write":{"path":"a","data":"aGk=","mode":420}},{"hand_over":{"module":"m","args":{"a":[1]}}},{"later":{}}]}`,
	)
	f.Fuzz(func(t *testing.T, data []byte) {
		request, err := plugin.ReadRequest(data)
		if err != nil {
			return
		}
		first, _ := json.Marshal(request)
		again, err := plugin.ReadRequest(first)
		if second, _ := json.Marshal(again); err != nil || string(first) != string(second) {
			t.Errorf("%s became %s, %v", first, second, err)
		}
	})
}

func FuzzRecords(f *testing.F) {
	wave := abi.Record{Type: abi.RecordWave}.Append(abi.Record{Type: abi.RecordJoin, Host: 3}.Append(nil))
	testfuzz.Seed(f, string(wave), string(abi.Record{Type: abi.RecordError, Text: "no way"}.Append(wave)))
	f.Fuzz(func(t *testing.T, data []byte) {
		for len(data) > 0 {
			record, rest, err := abi.NextRecord(data)
			if err != nil {
				return
			}
			encoded := record.Append(nil)
			if again, _, _ := abi.NextRecord(encoded); again != record || len(encoded)+len(rest) != len(data) {
				t.Fatalf("%x gave %+v, with %d bytes left", data, record, len(rest))
			}
			data = rest
		}
	})
}

func TestARequestCannotFillTheEnginesMemory(t *testing.T) {
	flood := `{"ops":[` + strings.Repeat("{},", 600_000) + `{}],"ops":[]}`
	if _, err := plugin.ReadRequest([]byte(flood)); err == nil || !strings.Contains(err.Error(), "operations") {
		t.Errorf("got the error %v", err)
	}
}
