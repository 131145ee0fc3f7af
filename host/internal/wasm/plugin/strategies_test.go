package plugin_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin"
	"github.com/playwarden/playwarden/host/internal/wasm/sandbox"
)

// records reads a list such as "a@1 b. c!": a waits at step 1, b is done, and c has failed.
func records(list string) []byte {
	var buf []byte
	for word := range strings.FieldsSeq(list) {
		r := abi.Record{Type: abi.RecordDone, Host: uint32(word[0] - 'a'), Outcome: abi.OutcomeOK}
		switch word[1] {
		case '@':
			r.Type, r.Number = abi.RecordReady, uint32(word[2]-'0')
		case '!':
			r.Outcome = abi.OutcomeFailed
		}
		buf = r.Append(buf)
	}
	return buf
}

// decisions spells a strategy's output: "a" starts alone, "a+b+;" is a wave, and "-a" is declined.
func decisions(t *testing.T, output []byte) string {
	var text strings.Builder
	for len(output) > 0 {
		r, rest, err := abi.NextRecord(output)
		if err != nil {
			t.Fatal(err)
		}
		host := string(rune('a' + r.Host))
		text.WriteString(map[abi.RecordType]string{
			abi.RecordStart: host, abi.RecordJoin: host + "+", abi.RecordWave: ";", abi.RecordDecline: "-" + host, abi.RecordError: "error",
		}[r.Type])
		output = rest
	}
	return text.String()
}

func begin(p *plugin.Plugin, hosts int, settings ...abi.Record) []byte {
	input := abi.Record{Type: abi.RecordBegin, Text: p.Name(), Number: 2}.Append(nil)
	for _, r := range settings {
		input = r.Append(input)
	}
	for i := range hosts {
		input = abi.Record{Type: abi.RecordHost, Text: fmt.Sprint("host", i)}.Append(input)
	}
	return input
}

func window(text string) abi.Record {
	return abi.Record{Type: abi.RecordOption, Text: "rolling_window=" + text}
}

func TestBuiltinStrategies(t *testing.T) {
	const all = "a@1 b@1 c@1 d@1"
	registry := plugin.NewRegistry(plugin.Options{})
	defer registry.Close()
	// Step 9 comes between 1 and 2, as an included task would.
	order := func(a, b uint32) (int, error) {
		return cmp.Compare(strings.IndexByte("192345", byte('0'+a)), strings.IndexByte("192345", byte('0'+b))), nil
	}
	for name, c := range map[string]struct {
		settings []abi.Record
		// dialogue holds each input, followed by the decisions that it should bring.
		dialogue []string
	}{
		"linear":                  {nil, []string{all, "a+b+c+d+;", "d@9 a@2 b@9 c!", "b+d+;", "d@2", "", "b@2", "a+b+d+;", "a. b. d.", ""}},
		"linear, moved in a wait": {nil, []string{"a@1 b@2 c@2 d@3", "a+;", "b@4 c. d@2 d@3 d@2 a@3", "d+;", "d@4", "a+;", "a@4", "a+b+d+;"}},
		"linear, nothing to do":   {nil, []string{"a. b. c. d.", ""}},
		"free":                    {nil, []string{all, "abcd", "c@2", "c", "c@3 a@2 b!", "ca"}},
		"host_pinned":             {nil, []string{all, "ab", "b@2", "b", "b.", "c", "a@2 c!", "ad", "a. d.", ""}},
		"host_pinned, play ended": {nil, []string{all, "ab", "a. c. d.", ""}},
		"rolling":                 {[]abi.Record{window("3")}, []string{all, "abc", "a! b!", "d"}},
		"rolling, by default":     {nil, []string{all, "a", "a.", "b"}},
		"rolling, a percentage":   {[]abi.Record{window(`"70%"`)}, []string{all, "ab"}},
		"rolling, under one host": {[]abi.Record{window(`"1%"`)}, []string{all, "a"}},
		"rolling, zero":           {[]abi.Record{window("0")}, []string{all, "error"}},
		"rolling, a word":         {[]abi.Record{window(`"few"`)}, []string{all, "error"}},
		"rolling, too many fail": {
			[]abi.Record{window(`"2"`), {Type: abi.RecordFailureLimit, Number: 1}},
			[]string{all, "ab", "a!", "c", "b! c@2", "-dc", "c.", ""},
		},
	} {
		t.Run(name, func(t *testing.T) {
			strategy, _, _ := strings.Cut(name, ",")
			p, _ := registry.Find(abi.KindStrategy, strategy)
			inst, err := p.Start(t.Context(), sandbox.Imports{StepOrder: order})
			if err != nil {
				t.Fatal(err)
			}
			defer inst.Close()
			input := begin(p, 4, append(c.settings, abi.Record{Type: 63, Text: "from a later engine"})...)
			for i := 0; i < len(c.dialogue); i, input = i+2, nil {
				output, err := inst.Call(t.Context(), append(input, records(c.dialogue[i])...))
				if got := decisions(t, output); err != nil || got != c.dialogue[i+1] {
					t.Fatalf("after %q: got %q, %v; want %q", c.dialogue[i], got, err, c.dialogue[i+1])
				}
			}
		})
	}
}

func BenchmarkLinearWaveOf10000(b *testing.B) {
	const hosts = 10_000
	registry := plugin.NewRegistry(plugin.Options{})
	defer registry.Close()
	p, _ := registry.Find(abi.KindStrategy, "linear")
	inst, err := p.Start(b.Context(), sandbox.Imports{})
	if err != nil {
		b.Fatal(err)
	}
	defer inst.Close()
	input := begin(p, hosts)
	for step := uint32(0); b.Loop(); step, input = step+1, input[:0] {
		for host := range uint32(hosts) {
			input = abi.Record{Type: abi.RecordReady, Host: host, Number: step}.Append(input)
		}
		if _, err := inst.Call(b.Context(), input); err != nil {
			b.Fatal(err)
		}
	}
}
