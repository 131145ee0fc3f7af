package strategy

//go:wasmexport playwarden_strategy_v1
func entry(length uint32) { serve(length) }
