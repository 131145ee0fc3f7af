//go:build slow

package fleet

import (
	"testing"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
)

// A file that travelled would fill the SSH window many times, and each of those counts as a trip.
func TestRoundTripsOfBulkWork(t *testing.T) {
	t.Parallel()
	output, _ := testcmd.OnFleet(t, 1, countTrips+`mount -t tmpfs tmpfs "$LAB/root"; cd "$LAB/root"
seq -f 'line %.0f' 2000000 >list; mkdir tree; (cd tree; seq 40000 | xargs touch); chown -R bench: .
play() { echo "[{hosts: all, gather_facts: false, tasks: [$1]}]" >bulk.yml; }
play "replace: {path: $PWD/list, regexp: '^[a-z]+ '}"
trips replaced bulk.yml
trips searched bulk.yml
play "file: {path: $PWD/tree, recurse: true, mode: go=}"
trips recursed bulk.yml`)
	testcmd.WantCount(t, output, `ok=3 +changed=1 `, 2)
	wantTrips(t, output, "replaced", 3, 3)
	wantTrips(t, output, "searched", 1, 1)
	wantTrips(t, output, "recursed", 2, 3)
}
