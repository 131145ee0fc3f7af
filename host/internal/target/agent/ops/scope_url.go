package ops

import "github.com/playwarden/playwarden/abi"

// AdmitURL checks one request that the controller makes for a plugin. If the scope does not cover its host, the error
// is an *abi.Error with CodeOutside.
func (s Scope) AdmitURL(url string) error { return fence{Scope: s}.request(&abi.HTTP{URL: url}) }
