package function

import (
	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/internal/guest"
)

//go:wasmexport playwarden_filter_v1
func filterEntry(length uint32) { guest.Output(serve(abi.KindFilter, guest.Input(length))) }

//go:wasmexport playwarden_test_v1
func testEntry(length uint32) { guest.Output(serve(abi.KindTest, guest.Input(length))) }

//go:wasmexport playwarden_lookup_v1
func lookupEntry(length uint32) { guest.Output(serve(abi.KindLookup, guest.Input(length))) }

//go:wasmexport playwarden_inventory_v1
func inventoryEntry(length uint32) { guest.Output(serve(abi.KindInventory, guest.Input(length))) }
