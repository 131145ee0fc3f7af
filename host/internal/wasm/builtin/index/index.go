// Package index describes the generated binaries, so that a run can find a plugin without opening each file.
package index

import "github.com/playwarden/playwarden/abi"

// FileName is the name of the index, a JSON list of Entry, in the folder of generated binaries.
const FileName = "index.json"

// SDKFile is the name of a zip archive with a folder for each language, which holds that language's SDK.
const SDKFile = "sdk.zip"

// Entry describes one binary.
type Entry struct {
	File string `json:"file"`
	// Sources is a digest of what the binary was built from, and Sum one of the binary itself.
	Sources string   `json:"sources"`
	Sum     string   `json:"sum"`
	Plugins []Plugin `json:"plugins,omitempty"`
}

// Plugin holds the names of a plugin in a Wasm file.
type Plugin struct {
	Kind    abi.Kind `json:"kind"`
	Name    string   `json:"name"`
	Aliases []string `json:"aliases,omitempty"`
}

// AgentFile returns the name of an agent's binary for Linux. Only the web agent can make HTTP requests.
func AgentFile(goarch string, web bool) string {
	if web {
		return "agent-web-linux-" + goarch
	}
	return "agent-linux-" + goarch
}
