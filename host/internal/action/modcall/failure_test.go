package modcall

import (
	"errors"
	"testing"
)

func TestWhichFailuresMayBeOverruled(t *testing.T) {
	b := newBench(t, everything...)
	for args, want := range map[string]bool{
		`"nonsense":1`:                        true,
		`"ops":[{"read":{"path":"missing"}}]`: true,
		`"dest":"out","ops":[{"fetch":{"path":"missing","option":"dest"}}]`: true,
		`"ops":[{"hand_over":{"module":"puppet","args":{"nonsense":1}}}]`:   true,

		`"src":"missing","ops":[{"source":{"option":"src"}}]`:                                                 false,
		`"src":"missing","ops":[{"render":{"option":"src"}}]`:                                                 false,
		`"dest":"out","ops":[{"fetch":{"path":"../x","option":"dest"}}]`:                                      false,
		`"ops":[{"walk":{"path":"/","depth":1,"limit":1}}]`:                                                   false,
		`"result":{"failed":true,"playwarden_final":true}`:                                                    false,
		`"ops":[{"hand_over":{"module":"puppet","args":{"result":{"failed":true,"playwarden_final":true}}}}]`: false,
	} {
		result, err := b.runner.Run(t.Context(), b.with(args))
		_, complaint := errors.AsType[*ArgumentError](err)
		if got := complaint || err == nil; got != want || err == nil && result.Value("failed") != true {
			t.Errorf("%s gave %v, %v", args, result, err)
		}
	}
}
