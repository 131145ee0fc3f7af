package turns

import (
	"cmp"
	"context"
	"os"
	"testing"
	"time"

	"github.com/playwarden/playwarden/host/internal/target/conn"
)

func TestEditsOfOneFileTakeTurns(t *testing.T) {
	dir := t.TempDir()
	err := cmp.Or(os.Mkdir(dir+"/etc", 0o700), os.Symlink("etc", dir+"/linked"), os.Symlink("etc/new", dir+"/alias"))
	if err != nil {
		t.Fatal(err)
	}
	pool := conn.NewPool(conn.Options{})
	defer pool.Close()
	target, err := pool.Target(conn.Keywords{Connection: "local", Dir: dir}, func(string) (any, bool, error) { return nil, false, nil })
	if err != nil {
		t.Fatal(err)
	}
	end, err := Take(t.Context(), Edit{Target: target, Paths: []string{dir + "/etc/new"}})
	if err != nil {
		t.Fatal(err)
	}
	for name, waits := range map[string]bool{
		"etc/new": true, "alias": true, "linked/new": true, "linked/": true, "etc/../etc//new": true, "$PLACE/new": true, "/": true,
		"etc/newer": false, "new": false,
	} {
		patience := time.Minute
		if waits {
			patience = 100 * time.Millisecond
		}
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		second, err := Take(ctx, Edit{Target: target, Env: map[string]string{"PLACE": dir + "/linked"}, Paths: []string{name}})
		cancel()
		if err == nil {
			second()
		}
		if (err != nil) != waits {
			t.Errorf("%s: %v", name, err)
		}
	}
	end()
	if len(queue.turns) > 0 {
		t.Errorf("%v is left", queue.turns)
	}
}
