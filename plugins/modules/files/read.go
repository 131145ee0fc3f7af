package main

import (
	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/module"
)

// readBudget is how many bytes of content one round trip asks for.
const readBudget = 4 << 20

// askEach passes the reply to a reading of each file to visit. Small files share a round trip. A file with a handle is
// on the controller.
func askEach(c *module.Call, files []abi.File, search *abi.Search, visit func(file *abi.File, reply *abi.Reply) error) error {
	for len(files) > 0 {
		b := c.Batch()
		var replies []*abi.Reply
		for total := int64(0); len(replies) < len(files) && total < readBudget; {
			file := &files[len(replies)]
			total += file.Size
			read := &abi.Read{Path: file.Path, Search: search}
			if file.Handle != 0 {
				read = &abi.Read{Handle: file.Handle}
			}
			replies = append(replies, b.Try(abi.Op{Read: read}))
		}
		if err := b.Send(); err != nil {
			return err
		}
		for i, reply := range replies {
			if err := visit(&files[i], reply); err != nil {
				return err
			}
		}
		files = files[len(replies):]
	}
	return nil
}

// readEach passes each file's content, or the reason why there is none, to visit.
func readEach(c *module.Call, files []abi.File, visit func(file *abi.File, data []byte, err error) error) error {
	return askEach(c, files, nil, func(file *abi.File, reply *abi.Reply) error {
		data, err := reply.Data, error(nil)
		switch {
		case reply.Error == nil:
		case reply.Error.Code != abi.CodeTooLarge:
			err = reply.Error
		case file.Handle == 0:
			data, err = c.ReadFile(file.Path)
		default:
			data, err = readLargeHandle(c, file)
		}
		return visit(file, data, err)
	})
}

func readLargeHandle(c *module.Call, file *abi.File) ([]byte, error) {
	data := make([]byte, 0, file.Size)
	for {
		reply, err := c.Do(abi.Op{Read: &abi.Read{Handle: file.Handle, Offset: int64(len(data)), Length: readBudget}})
		if err != nil || len(reply.Data) == 0 {
			return data, err
		}
		data = append(data, reply.Data...)
	}
}
