package module

import "github.com/playwarden/playwarden/sdk/internal/guest"

//go:wasmexport playwarden_module_v1
func entry(length uint32) { guest.Output(serve(guest.Input(length), guest.Call)) }
