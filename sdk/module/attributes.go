package module

import (
	"encoding/json"
	"errors"

	"github.com/playwarden/playwarden/abi"
)

// Attributes holds the options that "include: file_attributes" gives a manifest. Embed it in a module's arguments.
type Attributes struct {
	Mode  json.RawMessage `json:"mode,omitempty"`
	Owner *string         `json:"owner,omitempty"`
	Group *string         `json:"group,omitempty"`
}

// PutFile makes a file hold data, with its mode, owner and group, as the module copy does, and reports whether that is
// a change. A new file appears whole, with its attributes. In check mode it only predicts.
func (c *Call) PutFile(path string, data []byte, a Attributes) (changed bool, err error) {
	op := abi.HandOver{Module: "ansible.builtin.copy", Bytes: map[string][]byte{"content": data}, Limited: true}
	return c.handOverAttributes(op, NewObject().Set("dest", path), a)
}

// SetAttributes gives a path that exists its mode, owner and group, as the module file does, and reports whether that
// is a change. In check mode it only predicts, and takes a missing path for one that a real run would have made.
func (c *Call) SetAttributes(path string, a Attributes) (changed bool, err error) {
	if a.Mode == nil && a.Owner == nil && a.Group == nil {
		return false, nil
	}
	args := NewObject().Set("path", path).Set("modification_time", "preserve").Set("access_time", "preserve")
	if c.Check {
		args.Set("state", "touch")
	}
	return c.handOverAttributes(abi.HandOver{Module: "ansible.builtin.file"}, args, a)
}

func (c *Call) handOverAttributes(op abi.HandOver, args *Object, a Attributes) (changed bool, err error) {
	r, err := c.handOver(op, args.Set("mode", a.Mode).Set("owner", a.Owner).Set("group", a.Group))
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
