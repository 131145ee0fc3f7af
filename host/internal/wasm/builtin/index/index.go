// Package index describes the generated binaries, so that a run can find a plugin without opening each file.
package index

import "github.com/playwarden/playwarden/abi"

// FileName is the name of the index, a JSON list of Entry, in the folder of generated binaries.
const FileName = "index.json"

// SDKFile is the name of a zip archive with a folder for each language, which holds that language's SDK.
const SDKFile = "sdk.zip"

// PluginsFile is the name of an archive of package pieces, with the code of all the plugins.
const PluginsFile = "plugins.zip"

// Entry describes one binary.
type Entry struct {
	File string `json:"file"`
	// Sources is a digest of what the binary was built from, and Toolchain the version of Go that built it, if one did.
	Sources   string `json:"sources"`
	Toolchain string `json:"toolchain,omitempty"`
	// Sum and Size are the SHA-256 and the length of the binary, unpacked.
	Sum  string `json:"sum"`
	Size int    `json:"size"`
	// Base names the binary that this one is compressed against. Packing is a digest of all that was compressed, and how.
	Base    string `json:"base,omitempty"`
	Packing string `json:"packing"`
	// Greeting is what an agent says once it is ready.
	Greeting string `json:"greeting,omitempty"`
	// Plugins is set for a group of plugins, whose binary is only their manifest.
	Plugins []Plugin `json:"plugins,omitempty"`
}

// StoredFile returns the name of the file that holds the binary, and whether that is a zstd frame.
func (e Entry) StoredFile() (name string, packed bool) {
	switch {
	case len(e.Plugins) > 0:
		return ManifestFile(e.File), false
	case e.File == PluginsFile:
		return e.File, false
	}
	return e.File + ".zst", true
}

// ManifestFile returns the name of a Wasm file that has nothing but the manifest of a group of plugins.
func ManifestFile(group string) string { return group + ".manifest" }

// Plugin holds the names of a plugin.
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
