package plugin

import (
	"encoding/json"
	"fmt"

	"github.com/playwarden/playwarden/abi"
)

// maxOps bounds a request, since an operation takes a hundred times more memory decoded than written.
const maxOps = 500_000

// ReadRequest decodes what a plugin has passed to the import call.
func ReadRequest(data []byte) (abi.Request, error) {
	request, err := ReadBulkRequest(data)
	return request.Request, err
}

// ReadBulkRequest is ReadRequest for a module, which may use attachments.
func ReadBulkRequest(data []byte) (abi.BulkRequest, error) {
	var request abi.BulkRequest
	if len(data) > maxOps {
		var counted struct{ Ops opCount }
		if err := json.Unmarshal(data, &counted); err != nil {
			return request, err
		}
	}
	err := json.Unmarshal(data, &request)
	return request, err
}

type opCount int

func (c *opCount) UnmarshalJSON(data []byte) error {
	var ops []struct{}
	err := json.Unmarshal(data, &ops)
	*c += opCount(len(ops))
	if *c > maxOps {
		return fmt.Errorf("it has more than %d operations", maxOps)
	}
	return err
}
