package textedit

import (
	"bufio"
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/abi"
)

func randomOf(r *rand.Rand, most int, pieces ...string) (text string) {
	for range r.IntN(most + 1) {
		text += pieces[r.IntN(len(pieces))]
	}
	return text
}

// streamed reads a file in chunks of so many bytes.
func streamed(t *testing.T, file string, d abi.Decoding, chunk int) Text {
	t.Helper()
	reader, err := NewReader(strings.NewReader(file), int64(len(file)), d)
	if err != nil {
		t.Fatal(err)
	}
	reader.raw = make([]byte, 4+chunk)
	return Text{Next: reader.Next, MaxGrowth: 1 << 20}
}

func applied(t *testing.T, text Text, edit *abi.Edit) (edited string, count int) {
	t.Helper()
	var out strings.Builder
	count, err := Apply(text, edit, &out)
	if err != nil {
		t.Fatalf("%+v: %v", edit, err)
	}
	return out.String(), count
}

func TestBlocksGiveWhatTheWholeTextDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		file := randomOf(r, 40, "a", "b", "ab", "é", "😀", "\n", "\n", "\r\n", "\r")
		d, text := abi.Decoding{Unix: r.IntN(2) == 0}, file
		if d.Unix {
			text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(file)
		}
		stream := func() Text { return streamed(t, file, d, 1+r.IntN(9)) }
		pattern := abi.Pattern{
			Regexp: randomOf(r, 2, "a", "b+", "^", "$", `\n`, "é", "(?=b)"), Multiline: true,
			In: []abi.Unit{abi.InText, abi.InLines, abi.InLineStarts}[r.IntN(3)],
		}
		var stretch abi.Stretch
		if r.IntN(2) == 0 {
			stretch.From = r.Int64N(int64(len(text)) + 1)
			stretch.To = new(stretch.From + r.Int64N(20))
		}

		query := &abi.Query{Pattern: pattern, Stretch: stretch, Last: r.IntN(2) == 0, Except: new("a"), Quote: true}
		want, wantQuoted, _ := Find(Held(text), query)
		got, quoted, err := Find(stream(), query)
		if err != nil || !reflect.DeepEqual(got, want) || quoted != wantQuoted {
			t.Fatalf("%+v in %q: %v, %v; want %v", query, file, got, err, want)
		}

		edit := &abi.Edit{Stretch: stretch, Text: randomOf(r, 2, "a", "\n"), EndLine: r.IntN(2) == 0}
		if r.IntN(3) > 0 {
			edit.Each = &pattern
		}
		wantText, wantCount := applied(t, Held(text), edit)
		if edited, count := applied(t, stream(), edit); edited != wantText || count != wantCount {
			t.Fatalf("%+v in %q: %q, %d; want %q, %d", edit, file, edited, count, wantText, wantCount)
		}
		info, count, err := Preview(stream(), &abi.Preview{Edit: *edit, Excerpts: true})
		if err != nil || count != wantCount || info.Differs != (wantText != text) || patched(text, info.Excerpts) != wantText {
			t.Fatalf("the preview of %+v in %q is %+v, %d, %v; want %q", edit, file, info, count, err, wantText)
		}
	}
}

// patched returns a text with the changes that excerpts show.
func patched(text string, excerpts []abi.Excerpt) string {
	for _, e := range slices.Backward(excerpts) {
		above := strings.Join(strings.SplitAfter(text, "\n")[:e.Line-1], "")
		text = above + e.After + strings.TrimPrefix(text[len(above):], e.Before)
	}
	return text
}

func TestExcerptsAreBounded(t *testing.T) {
	for _, text := range []string{strings.Repeat("a\n", 1<<20), strings.Repeat("a", 2<<20), strings.Repeat("a\n\n\n\n\n\n\n\n\n\n", 1000)} {
		info, _, err := Preview(Held(text), &abi.Preview{Edit: abi.Edit{Each: &abi.Pattern{Regexp: "a"}, Text: "b"}, Excerpts: true})
		if err != nil || !info.More || len(info.Excerpts) > maxExcerpts {
			t.Fatalf("there are %d excerpts: %v", len(info.Excerpts), err)
		}
		for _, e := range info.Excerpts {
			if len(e.Before) > 2*enoughBytes || strings.Contains(e.After, "a") {
				t.Errorf("an excerpt has %d bytes, or shows a line as unchanged", len(e.Before))
			}
		}
	}
}

func TestLinesBeforeAnInvalidChunkAreSeen(t *testing.T) {
	query := &abi.Query{Pattern: abi.Pattern{Regexp: "a", In: abi.InLines}}
	for filler, seen := range map[int]bool{pythonChunk - 3: false, pythonChunk - 2: true} {
		found, _, err := Find(streamed(t, "a\n"+strings.Repeat("b", filler)+"\xff", abi.Decoding{}, chunkSize), query)
		if (found != nil) != seen || errors.Is(err, errInvalid) == seen {
			t.Errorf("after %d bytes: %v, %v", filler, found, err)
		}
	}
}

func TestACharsetIsDecodedAndEncoded(t *testing.T) {
	d := abi.Decoding{Charset: "\n€a" + strings.Repeat("\ufffd", 253)}
	for with, want := range map[string]string{"a€": "\x02\x01\x00\x02", "b": ""} {
		var file strings.Builder
		out := bufio.NewWriter(&file)
		_, err := Apply(streamed(t, "\x01\x00\x02", d, 2), &abi.Edit{Each: &abi.Pattern{Regexp: "€"}, Text: with}, Encoding(out, d))
		out.Flush()
		if file.String() != want || errors.Is(err, errUnfit) != (want == "") {
			t.Errorf("%q gives %q, %v", with, file.String(), err)
		}
	}
}
