package conn

import (
	"os"
	"path/filepath"
	"strconv"

	"github.com/playwarden/playwarden/host/internal/target/agent/ops"
)

// localFolder returns the name of the user's own folder in a place on the controller.
func (p *Pool) localFolder(place string) string {
	return filepath.Join(p.options.Config.Path(place), "playwarden-"+strconv.Itoa(os.Geteuid()))
}

// localLedger returns the ledger for what a local connection does within this process.
func (t *Target) localLedger() *ops.Ledger {
	ledger, ok := t.pool.ledgers.Load(t.launch.remoteTmp)
	if !ok {
		ledger, _ = t.pool.ledgers.LoadOrStore(t.launch.remoteTmp, ops.NewLedger(t.pool.localFolder(t.launch.places()[0])))
	}
	return ledger.(*ops.Ledger)
}

func (p *Pool) closeLedgers() {
	for _, ledger := range p.ledgers.Range {
		ledger.(*ops.Ledger).Close()
	}
}
