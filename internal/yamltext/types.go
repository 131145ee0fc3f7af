package yamltext

import "strings"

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
	case isInt(text):
		return "!!int"
	case isFloat(text):
		return "!!float"
	case len(text) >= len("2006-01-02") && text[4] == '-' && TimeParts(text) != nil:
		return "!!timestamp"
	}
	return ""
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
