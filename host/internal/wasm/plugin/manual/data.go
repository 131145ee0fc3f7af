package manual

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/wasm/plugin/kinds"
)

// Document is a plugin's page in the JSON layout of ansible-doc, which editors and linters read.
type Document struct {
	Doc      doc                  `json:"doc"`
	Examples string               `json:"examples"`
	Metadata any                  `json:"metadata"`
	Return   map[string]described `json:"return"`
}

type doc struct {
	Attributes       map[string]attribute `json:"attributes,omitempty"`
	Capabilities     []abi.Capability     `json:"capabilities"`
	Collection       string               `json:"collection"`
	Description      []string             `json:"description"`
	Filename         string               `json:"filename"`
	Module           string               `json:"module,omitempty"`
	Name             string               `json:"name,omitempty"`
	Options          map[string]option    `json:"options"`
	PluginName       string               `json:"plugin_name"`
	ShortDescription string               `json:"short_description"`
}

type attribute struct {
	Support string `json:"support"`
}

type described struct {
	Description string `json:"description"`
}

type option struct {
	Aliases     []string            `json:"aliases,omitempty"`
	Choices     []json.RawMessage   `json:"choices,omitempty"`
	Default     json.RawMessage     `json:"default,omitempty"`
	Description []string            `json:"description"`
	Elements    abi.Type            `json:"elements,omitempty"`
	Env         []map[string]string `json:"env,omitempty"`
	Ini         []map[string]string `json:"ini,omitempty"`
	Required    bool                `json:"required,omitempty"`
	Suboptions  map[string]option   `json:"suboptions,omitempty"`
	Type        abi.Type            `json:"type"`
	Unsupported string              `json:"unsupported,omitempty"`
}

// Data returns what Page shows, to be encoded as JSON.
func Data(spec *abi.Plugin, name, origin string) Document {
	dot := strings.LastIndexByte(name, '.')
	d := Document{Examples: spec.Example, Return: map[string]described{}, Doc: doc{
		Capabilities: append([]abi.Capability{}, spec.Capabilities...), Collection: name[:max(dot, 0)],
		Description: []string{cmp.Or(spec.Description, spec.Summary)}, Filename: origin, Options: optionData(spec.Options),
		PluginName: name, ShortDescription: spec.Summary,
	}}
	if kinds.Of(spec.Kind).Tasks {
		support := map[bool]attribute{true: {"full"}, false: {"none"}}
		d.Doc.Module = name[dot+1:]
		d.Doc.Attributes = map[string]attribute{"check_mode": support[spec.Module.CheckMode], "diff_mode": support[spec.Module.DiffMode]}
	} else {
		d.Doc.Name = name[dot+1:]
	}
	for _, key := range spec.Module.Returns {
		d.Return[key.Name] = described{key.Description}
	}
	return d
}

func optionData(options []abi.Option) map[string]option {
	byName := map[string]option{}
	for _, o := range public(options) {
		data := option{
			Aliases: o.Aliases, Choices: o.Choices, Default: o.Default, Description: []string{o.Description}, Elements: o.Elements,
			Required: o.Required, Suboptions: optionData(o.Options), Type: cmp.Or(o.Type, abi.TypeString), Unsupported: o.Unsupported,
		}
		for _, name := range o.Env {
			data.Env = append(data.Env, map[string]string{"name": name})
		}
		for _, setting := range o.Config {
			section, key, _ := strings.Cut(setting, ".")
			data.Ini = append(data.Ini, map[string]string{"section": section, "key": key})
		}
		byName[o.Name] = data
	}
	return byName
}
