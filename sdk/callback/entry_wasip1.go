package callback

import "github.com/playwarden/playwarden/sdk/internal/guest"

//go:wasmexport playwarden_callback_v1
func entry(length uint32) {
	if err := Feed(guest.Input(length)); err != nil {
		panic(err)
	}
}
