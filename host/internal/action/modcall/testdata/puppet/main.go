// Command puppet is a module that performs the operations and returns the keys that its arguments spell out.
package main

import (
	"encoding/json"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/module"
)

type args struct {
	Ops    []abi.Op      `json:"ops"`
	Result module.Object `json:"result"`
	Path   string        `json:"path"`
	Text   string        `json:"text"`
}

func init() {
	module.Register("puppet", func(c *module.Call, a args) (*module.Result, error) {
		batch, replies := c.Batch(), []*abi.Reply{}
		for _, op := range a.Ops {
			replies = append(replies, batch.Add(op))
		}
		err := batch.Send()
		encoded, _ := json.Marshal(replies)
		r := module.NewResult().Set("replies", string(encoded)).Set("path", a.Path).Set("text", a.Text)
		for key, v := range a.Result.All() {
			r.Set(key, v)
		}
		return r, err
	})
}

func main() {}
