package connector

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"sync"

	"github.com/playwarden/playwarden/host/internal/target/conn/option"
)

func init() {
	register(&connector{name: "local", resolve: func(s *option.Source) Route {
		return Route{Endpoint: Endpoint{Local: true, User: localUser(), Timeout: defaultTimeout(s), Dialer: local{}}}
	}})
}

// localUser is who runs the engine, or "" for a user who is not in the database.
var localUser = sync.OnceValue(func() string {
	if u, err := user.Current(); err == nil {
		return u.Username
	}
	return ""
})

// local starts commands on the controller.
type local struct{}

func (local) Dial(context.Context, *Shared, Endpoint) (*Connection, error) {
	return &Connection{Transport: local{}, User: fmt.Sprint(os.Geteuid()), HasTerminals: true}, nil
}

func (local) Err() error { return nil }
func (local) Close()     {}

func (local) Start(c Command) (*Process, error) {
	cmd := exec.Command("/bin/sh", "-c", c.Line)
	cmd.Dir = c.Dir
	return startProcess(cmd, c.Terminal, c.KeepOperatorsTerminal)
}
