package main

import (
	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/module"
)

// readBudget is how many bytes of content one round trip asks for.
const readBudget = 4 << 20

// readEach passes each file's content, or the reason why there is none, to visit. Small files share a round trip.
// A file with a handle is on the controller.
func readEach(c *module.Call, files []abi.File, visit func(file *abi.File, data []byte, err error) error) error {
	for len(files) > 0 {
		b := c.Batch()
		var replies []*abi.Reply
		for total := int64(0); len(replies) < len(files) && total < readBudget; {
			file := &files[len(replies)]
			total += file.Size
			replies = append(replies, b.Try(readOp(file)))
		}
		if err := b.Send(); err != nil {
			return err
		}
		for i, reply := range replies {
			var err error
			if reply.Error != nil {
				err = reply.Error
			}
			if module.Is(err, abi.CodeTooLarge) && files[i].Handle == 0 {
				reply.Data, err = c.ReadFile(files[i].Path)
			}
			if err := visit(&files[i], reply.Data, err); err != nil {
				return err
			}
		}
		files = files[len(replies):]
	}
	return nil
}

func readOp(file *abi.File) abi.Op {
	if file.Handle != 0 {
		return abi.Op{Read: &abi.Read{Handle: file.Handle}}
	}
	return abi.Op{Read: &abi.Read{Path: file.Path}}
}
