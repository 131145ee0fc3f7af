package module

import (
	"encoding/json"
	"math"
	"reflect"
	"testing"

	"github.com/playwarden/playwarden/abi"
)

// fullFile has a different value in every field, so that one which the ABI gains is noticed.
func fullFile() *abi.File {
	file := new(abi.File)
	fields := reflect.ValueOf(file).Elem()
	for i := range fields.NumField() {
		switch field := fields.Field(i); {
		case field.Kind() == reflect.String:
			field.SetString(fields.Type().Field(i).Name)
		case field.CanInt():
			field.SetInt(int64(-i))
		case field.CanUint():
			field.SetUint(math.MaxUint64 - uint64(i))
		default:
			field.Set(reflect.ValueOf(new(uint32(i))))
		}
	}
	return file
}

func TestScannerKnowsEveryFieldOfAFile(t *testing.T) {
	data, _ := json.Marshal(fullFile())
	s, got := scanner{data: data}, new(abi.File)
	if s.file(got); s.lost || !reflect.DeepEqual(got, fullFile()) {
		t.Errorf("%s was read as %+v", data, got)
	}
}

func TestScannerKnowsEveryFieldOfASystem(t *testing.T) {
	var got, want abi.Reply
	fill(reflect.ValueOf(&want.System).Elem())
	data, _ := json.Marshal(want)
	s := scanner{data: data}
	s.reply(&got)
	if s.lost || !reflect.DeepEqual(got, want) {
		t.Errorf("%s was read as %+v", data, got.System)
	}
}

func TestDecodeResponseAgreesWithJSON(t *testing.T) {
	whole, _ := json.Marshal(abi.Response{Replies: []abi.Reply{
		{File: fullFile()}, {Count: 2, Text: &abi.TextInfo{Match: &abi.Span{End: 1}}}, {}, {Files: []abi.File{{Path: "\"é\\<\n"}, {}}, Path: "p", Paths: []string{"", "a"}}, {Owner: &abi.Owner{UID: -1}},
		{Owner: &abi.Owner{UID: 1, GID: 2, SelfUID: 3, SelfGID: 4, Umask: 5}, Data: []byte("\xff\xfe?")},
		{Exit: &abi.Exit{Code: -9, Stdout: []byte("o"), Stderr: []byte("er"), Start: 1, End: 2, Zone: -3600, Guard: "creates"}},
		{Error: &abi.Error{Code: abi.CodeNotFound, Errno: 2, Message: "\"no\""}, System: &abi.SystemInfo{Name: "}"}, Space: &abi.SpaceInfo{Blocks: 1}},
	}})
	texts := []string{`{"replies":[{"file":{"new":[1]}},{"data":"AA=="}]}`, `{"replies": [{"file":null}], "new": 1}`,
		`{"replies":[{}],"attached":[{"index":0,"field":"data","held":1}]}`}
	for i := range whole {
		texts = append(texts, string(whole[:i+1]))
	}
	for _, text := range texts {
		var want abi.BulkResponse
		wantErr := json.Unmarshal([]byte(text), &want)
		if got, err := decodeResponse([]byte(text), 0); (err == nil) != (wantErr == nil) || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v; want %+v, %v", text, got, err, want, wantErr)
		}
	}
}

func TestDecodeCallAgreesWithJSON(t *testing.T) {
	usual := abi.ModuleCall{
		Plugin: "a.b", Args: json.RawMessage(`{"a":["]\\\"",{"b":1.5}],"c":null}`), Check: true, Diff: true, Verbosity: 2,
		Facts: map[string]json.RawMessage{"<é": []byte(`"x y"`), "n": []byte(`-1`)},
	}
	whole, _ := json.Marshal(usual)
	texts := []string{`{"plugin":"a","job":{"id":"1"}}`, `{"args": { } ,"check": true}`, `{"check":false,"new":1}`}
	for i := range whole {
		texts = append(texts, string(whole[:i+1]))
	}
	for _, text := range texts {
		var want abi.ModuleCall
		wantErr := json.Unmarshal([]byte(text), &want)
		if got, err := decodeCall([]byte(text)); (err == nil) != (wantErr == nil) || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v; want %+v, %v", text, got, err, want, wantErr)
		}
	}
}
