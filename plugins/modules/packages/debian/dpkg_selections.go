package debian

import (
	"fmt"
	"strings"

	"github.com/playwarden/playwarden/plugins/modules/packages/tool"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register(builtin+"dpkg_selections", dpkgSelections) }

type selectionsArgs struct {
	Name      string `json:"name"`
	Selection string `json:"selection"`
}

func dpkgSelections(c *module.Call, a selectionsArgs) (*module.Result, error) {
	if strings.ContainsAny(a.Name, " \t\n"+tool.Wildcards) {
		return nil, fmt.Errorf("name must be one package, not %q", a.Name)
	}
	output, err := tool.Output(c, "dpkg", "--get-selections", "--", a.Name)
	if err != nil {
		return nil, err
	}
	fields := strings.Fields(output)
	if len(fields) < 2 {
		return nil, module.Fail("Failed to find package '%s' to perform selection '%s'.", a.Name, a.Selection)
	}
	r := &module.Result{Changed: fields[1] != a.Selection}
	if r.Changed && !c.Check {
		exec := tool.Exec("dpkg", "--set-selections")
		exec.Stdin = []byte(a.Name + " " + a.Selection + "\n")
		if _, err := program.Do(c, exec); err != nil {
			return nil, err
		}
	}
	return r.Set("before", fields[1]).Set("after", a.Selection), nil
}
