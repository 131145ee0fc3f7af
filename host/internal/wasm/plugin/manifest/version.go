package manifest

import (
	"slices"
	"strings"
)

// Version returns the versions that the file's plugins have, each once. It is empty if none has one.
func (m *Manifest) Version() string {
	var versions []string
	for i := range m.Plugins {
		if version := m.Plugins[i].Version; version != "" && !slices.Contains(versions, version) {
			versions = append(versions, version)
		}
	}
	return strings.Join(versions, ", ")
}
