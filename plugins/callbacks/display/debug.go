package display

import (
	"slices"
	"strings"

	"github.com/playwarden/playwarden/sdk/callback"
)

// textKeys are the keys that the layout debug prints as text after a result, in this order.
var textKeys = []string{"stdout", "stderr", "msg", "module_stdout", "module_stderr"}

// splitTexts returns a result without its output and its message, and those as text under headings.
func splitTexts(result callback.Value) (rest callback.Value, texts string) {
	var kept []string
	for key, v := range result.Members() {
		if !slices.Contains(textKeys, key) && key != "stdout_lines" && key != "stderr_lines" {
			kept = append(kept, string(callback.Quote(key)+":"+v))
		}
	}
	for _, key := range textKeys {
		switch v := result.Get(key); v {
		case "", `""`, "null", "false", "0", "0.0", "[]", "{}":
		default:
			texts += "\n\n" + strings.ToUpper(key) + ":\n\n" + python(v) + "\n"
		}
	}
	return callback.Value("{" + strings.Join(kept, ",") + "}"), texts
}
