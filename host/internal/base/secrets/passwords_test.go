package secrets

import (
	"sync"
	"testing"
)

func TestAPasswordIsMaskedForEachWhoNamesIt(t *testing.T) {
	for range 200 {
		var known Set
		var hosts sync.WaitGroup
		for range 8 {
			hosts.Go(func() {
				known.AddPassword("login-word")
				if known.Redact("login-word") != Mask {
					t.Error("the password is not masked yet")
				}
			})
		}
		hosts.Wait()
	}
}
