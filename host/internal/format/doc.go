// Package format is the floor that turns text into values: YAML, Jinja, INI, vaults and the settings.
package format
