//go:build noweb

package ops

import "github.com/playwarden/playwarden/abi"

// http is left out of the agent that every target gets, since HTTP and TLS would more than double its size. The engine
// sends such requests to the web agent.
func (*batchRun) http(int, *abi.HTTP, *abi.Reply) error {
	return failure(abi.CodeUnknown, "this agent makes no HTTP requests")
}
