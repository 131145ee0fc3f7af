// Package optiontypes describes a manifest's options in TypeScript, for the JavaScript SDK.
package optiontypes

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/kinds"
)

// FileName is where the declarations belong in a plugin's folder.
const FileName = "manifest.d.ts"

const head = `// Written by "playwarden plugin build" from the *.plugin.yml files. Edit those, and not this.

import type { Dict, Value } from "./playwarden";

declare global {
  interface PlaywardenManifest {
`

// Declarations returns the content of that file.
func Declarations(m *abi.Manifest) []byte {
	var plugins []string
	for _, kind := range kinds.Names() {
		var members []string
		for _, p := range m.Plugins {
			if string(p.Kind) == kind {
				members = append(members, quote(p.Name)+": "+object(p.Options, "number")+";")
			}
		}
		plugins = append(plugins, kind+": "+braces(members)+";")
	}
	return []byte(head + indent(indent(strings.Join(plugins, "\n"))) + "\n  }\n}\n")
}

// Integers names, under "KIND NAME", the options that are declared as a number although they are integers of any size.
// The SDK makes it an error to read one that a number would round.
func Integers(m *abi.Manifest) map[string][]string {
	names := map[string][]string{}
	for _, p := range m.Plugins {
		key := string(p.Kind) + " " + p.Name
		for _, option := range p.Options {
			if isInteger(option.Type) {
				names[key] = append(names[key], option.Name)
			}
		}
	}
	return names
}

func isInteger(t abi.Type) bool { return t == abi.TypeInt || t == abi.TypeBytes || t == abi.TypeBits }

// nestedInteger is the type of an integer in a list or a dict, which nothing guards.
const nestedInteger = "number | bigint"

// object returns the type of an object with these options, among which an integer has the type given.
func object(options []abi.Option, integer string) string {
	var members []string
	for _, option := range options {
		if option.Description != "" {
			comment := strings.Join(strings.Fields(option.Description), " ")
			members = append(members, "/** "+strings.ReplaceAll(comment, "*/", `*\/`)+" */")
		}
		name := quote(option.Name)
		if !option.Required && (option.Default == nil || string(option.Default) == "null") {
			name += "?"
		}
		members = append(members, name+": "+typeOf(option, integer)+";")
	}
	return braces(members)
}

var plainTypes = map[abi.Type]string{
	"": "string", abi.TypeString: "string", abi.TypePath: "string", abi.TypeJSON: "string",
	abi.TypeBool: "boolean", abi.TypeFloat: "number", abi.TypeDict: "Dict", abi.TypeRaw: "Value",
}

func typeOf(option abi.Option, integer string) string {
	isOther := func(choice json.RawMessage) bool { return !strings.HasPrefix(string(choice), `"`) }
	switch {
	case isInteger(option.Type):
		return integer
	case option.Type == abi.TypeList:
		option.Type = option.Elements
		if option.Type == "" {
			option.Type = abi.TypeRaw
		}
		option.Elements = ""
		return "Array<" + typeOf(option, nestedInteger) + ">"
	case len(option.Options) > 0:
		return object(option.Options, nestedInteger)
	case plainTypes[option.Type] == "string" && len(option.Choices) > 0 && !slices.ContainsFunc(option.Choices, isOther):
		var choices []string
		for _, choice := range option.Choices {
			choices = append(choices, string(choice))
		}
		return strings.Join(choices, " | ")
	}
	return plainTypes[option.Type]
}

func quote(name string) string {
	quoted, _ := json.Marshal(name) // Any string can be encoded.
	return string(quoted)
}

func braces(members []string) string {
	if len(members) == 0 {
		return "Record<never, never>"
	}
	return fmt.Sprintf("{\n%s\n}", indent(strings.Join(members, "\n")))
}

func indent(text string) string { return "  " + strings.ReplaceAll(text, "\n", "\n  ") }
