// Package guest wraps the functions that the engine offers to a plugin, for the SDK's packages to build on.
//
// Outside Wasm there is no engine. The package still builds there, so that plugins can be vetted and unit-tested,
// and its functions go to Native.
package guest
