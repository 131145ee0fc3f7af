// Command webhook is a callback that posts failures, and each playbook's totals, to a chat's incoming webhook.
package main

import (
	"errors"
	"strconv"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/callback"
)

// mostFailures keeps a failure of a whole fleet from flooding the chat.
const mostFailures = 10

func init() { callback.Register("webhook", start) }

func start(run *abi.Run) (callback.Handler, error) {
	url := callback.Value(run.Options).Get("url").Text()
	failures := 0
	return func(e *abi.Event) error {
		switch {
		case e.Type == abi.EventRecap:
			return post(url, run.ID, totals(e.Recap))
		case e.Ignored || e.Status != abi.StatusFailed && e.Status != abi.StatusUnreachable || failures == mostFailures:
			return nil
		}
		failures++
		return post(url, run.ID, e.Host+" "+string(e.Status)+": "+e.Task.Name)
	}, nil
}

func totals(recap *abi.Recap) string {
	failed := len(recap.NeverStarted)
	for _, host := range recap.Hosts {
		failed += min(host.Failed+host.Unreachable, 1)
	}
	return "Finished. Hosts that failed or never started: " + strconv.Itoa(failed)
}

// post returns at once. The engine sends the request, and warns if it is dropped or refused.
func post(url, runID, text string) error {
	body := `{"text":` + callback.Quote(text) + `,"run":` + callback.Quote(runID) + `}`
	err := callback.Send("POST", url, []abi.Header{{Name: "Content-Type", Value: "application/json"}}, []byte(body))
	if problem, ok := errors.AsType[*abi.Error](err); ok && problem.Code == abi.CodeTooLarge {
		return nil
	}
	return err
}

func main() {}
