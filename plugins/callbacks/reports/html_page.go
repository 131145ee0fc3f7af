package main

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/sdk/callback"
)

var (
	//go:embed page/page.html
	pageFrame string
	//go:embed page/page.css
	pageStyle string

	//go:embed page/data.js
	dataScript string
	//go:embed page/elements.js
	elementsScript string
	//go:embed page/sheet.js
	sheetScript string
	//go:embed page/charts.js
	chartsScript string
	//go:embed page/notes.js
	notesScript string
	//go:embed page/plan.js
	planScript string
	//go:embed page/main.js
	mainScript string
)

// pageScript joins the script's modules into one. Each import is a line of its own, and names nothing else.
func pageScript() string {
	var script strings.Builder
	for line := range strings.Lines(dataScript + elementsScript + sheetScript + chartsScript + notesScript + planScript + mainScript) {
		if !strings.HasPrefix(line, "import ") {
			script.WriteString(line)
		}
	}
	return script.String()
}

// source names an inline script or style in a Content Security Policy.
func source(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// inert returns the same JSON without a "<", so that it cannot end the element that holds it.
func inert(v callback.Value) callback.Value {
	return callback.Value(strings.ReplaceAll(string(v), "<", `\u003c`))
}

// savePage writes the page. Its policy lets only its own script and style work, loads nothing, and keeps even that
// script from turning text into markup.
func savePage(data callback.Value) error {
	script := pageScript()
	policy := "default-src 'none'; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; " +
		"script-src " + source(script) + "; style-src " + source(pageStyle)
	before, after, _ := strings.Cut(pageFrame, "<!-- contents -->")
	page := strings.Replace(before, "POLICY", policy, 1) + "<style>" + pageStyle + "</style>\n" +
		`<script type="application/json" id="data">` + string(inert(data)) + "</script>\n" +
		`<script type="module">` + script + "</script>" + after

	const part = 8 << 20 // A request takes several times its size in memory.
	for at := 0; at < len(page); at += part {
		if err := callback.Save(abi.Save{Option: "file", Data: []byte(page[at:min(at+part, len(page))]), Append: at > 0}); err != nil {
			return err
		}
	}
	return nil
}
