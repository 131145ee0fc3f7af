package yamltext

import (
	"regexp"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

var (
	intForm   = regexp.MustCompile(`^[-+]?(0b[01_]+|0x[0-9a-fA-F_]+|0[0-7_]*|[1-9][0-9_]*(:[0-5]?[0-9])*)$`)
	floatForm = regexp.MustCompile(`^(([-+]?[0-9][0-9_]*\.|\.[0-9])[0-9_]*([eE][-+][0-9]+)?` +
		`|[-+]?[0-9][0-9_]*(:[0-5]?[0-9])+\.[0-9_]*|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$`)
	timeForm = regexp.MustCompile(`^(\d{4})-(\d\d?)-(\d\d?)` +
		`(?:(?:[Tt]|[ \t]+)(\d\d?):(\d\d):(\d\d)(?:\.(\d*))?(?:[ \t]*(?:Z|([-+])(\d\d?)(?::(\d\d))?))?)?$`)
)

// Each text is one of a form, with a character added or replaced anywhere.
func TestFormsAgreeWithTheirRegularExpressions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		form := rapid.SampledFrom([]*regexp.Regexp{intForm, floatForm, timeForm}).Draw(t, "form")
		valid := rapid.StringMatching(form.String()).Draw(t, "text")
		texts := []string{valid}
		for i := range len(valid) + 1 {
			for _, c := range "0168_:.+-eEbxTZ " {
				texts = append(texts, valid[:i], valid[:i]+string(c)+valid[i:], valid[:i]+string(c)+valid[min(i+1, len(valid)):])
			}
		}
		for _, text := range texts {
			parts := timeForm.FindStringSubmatch(text)
			if isInt(text) != intForm.MatchString(text) || isFloat(text) != floatForm.MatchString(text) ||
				!slices.Equal(TimeParts(text), parts[min(1, len(parts)):]) {
				t.Fatalf("%q", text)
			}
		}
	})
}
