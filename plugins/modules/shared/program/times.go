package program

import (
	"fmt"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/module"
)

// Times records when a program ran, by the target's clock, as Python prints times.
func Times(r *module.Result, exit *abi.Exit) {
	const layout = "2006-01-02 15:04:05.000000"
	zone := time.FixedZone("", exit.Zone)
	start, end := time.UnixMicro(exit.Start/1e3).In(zone), time.UnixMicro(exit.End/1e3).In(zone)
	took := max(end.Sub(start), 0)
	r.Set("start", start.Format(layout)).Set("end", end.Format(layout))
	r.Set("delta", fmt.Sprintf("%d:%02d:%02d.%06d",
		int(took.Hours()), int(took.Minutes())%60, int(took.Seconds())%60, took.Microseconds()%1e6))
}
