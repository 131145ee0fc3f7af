package module

import (
	"encoding/json"
	"errors"
)

// Attributes holds the options that "include: file_attributes" gives a manifest. Embed it in a module's arguments.
type Attributes struct {
	Mode  json.RawMessage `json:"mode,omitempty"`
	Owner *string         `json:"owner,omitempty"`
	Group *string         `json:"group,omitempty"`
}

// SetAttributes gives a path its mode, owner and group as the built-in modules do, and reports whether that is a change.
// In check mode it only predicts. A missing path becomes an empty file: call it before WriteFile, which keeps the
// attributes, and the content is never open to the wrong users.
func (c *Call) SetAttributes(path string, a Attributes) (changed bool, err error) {
	if a.Mode == nil && a.Owner == nil && a.Group == nil {
		return false, nil
	}
	args := NewObject().Set("path", path).Set("state", "touch").Set("modification_time", "preserve").Set("access_time", "preserve")
	r, err := c.HandOver("ansible.builtin.file", args.Set("mode", a.Mode).Set("owner", a.Owner).Set("group", a.Group))
	if err != nil {
		return false, err
	}
	var outcome struct {
		Failed bool
		Msg    string
	}
	text, _ := r.MarshalJSON() // It was JSON a moment ago.
	if json.Unmarshal(text, &outcome) == nil && outcome.Failed {
		return r.Changed, errors.New(outcome.Msg)
	}
	return r.Changed, nil
}
