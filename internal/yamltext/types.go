package yamltext

import (
	"regexp"
	"strings"
	"sync"
)

// The forms of YAML 1.1's types.
var (
	intForm   = form(`^[-+]?(0b[01_]+|0x[0-9a-fA-F_]+|0[0-7_]*|[1-9][0-9_]*(:[0-5]?[0-9])*)$`)
	floatForm = form(`^(([-+]?[0-9][0-9_]*\.|\.[0-9])[0-9_]*([eE][-+][0-9]+)?` +
		`|[-+]?[0-9][0-9_]*(:[0-5]?[0-9])+\.[0-9_]*|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$`)
	timeForm = form(`^(\d{4})-(\d\d?)-(\d\d?)` +
		`(?:(?:[Tt]|[ \t]+)(\d\d?):(\d\d):(\d\d)(?:\.(\d*))?(?:[ \t]*(?:Z|([-+])(\d\d?)(?::(\d\d))?))?)?$`)
)

func form(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// ImplicitTag returns the type that text has as a plain scalar, such as "!!int", or "" for a string.
func ImplicitTag(text string) string {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return "!!null"
	case "yes", "Yes", "YES", "no", "No", "NO", "true", "True", "TRUE", "false", "False", "FALSE",
		"on", "On", "ON", "off", "Off", "OFF":
		return "!!bool"
	}
	switch {
	case strings.IndexByte("0123456789+-.", text[0]) < 0:
		return ""
	case intForm().MatchString(text):
		return "!!int"
	case floatForm().MatchString(text):
		return "!!float"
	case len(text) >= len("2006-01-02") && timeForm().MatchString(text):
		return "!!timestamp"
	}
	return ""
}

// TimeParts returns a timestamp's year, month, day, hour, minute, second and fraction, and its zone's sign, hours and
// minutes. A part that is absent is empty. It returns nil if text is no timestamp.
func TimeParts(text string) []string {
	if parts := timeForm().FindStringSubmatch(text); parts != nil {
		return parts[1:]
	}
	return nil
}

// Float returns the node of a float, given Python's or JSON's spelling of it.
func Float(text string) Node {
	switch text {
	case "inf", "Infinity":
		text = ".inf"
	case "-inf", "-Infinity":
		text = "-.inf"
	case "nan", "NaN":
		text = ".nan"
	}
	if !strings.Contains(text, ".") {
		text = strings.Replace(text, "e", ".0e", 1)
	}
	return Node{Tag: "!!float", Text: text}
}
