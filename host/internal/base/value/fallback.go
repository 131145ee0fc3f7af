package value

// BoolOr reads v as a keyword's boolean, and gives fallback for null or for anything else.
func BoolOr(v any, fallback bool) bool {
	set, ok := Boolean(v)
	if !ok || v == nil {
		return fallback
	}
	return set
}

// IntOr reads v as a whole number, and gives fallback if it is none.
func IntOr(v any, fallback int) int {
	n, ok := Int(v)
	if !ok {
		return fallback
	}
	return n
}

// StrOrEmpty is Str, except that null is the empty string.
func StrOrEmpty(v any) string {
	if v == nil {
		return ""
	}
	return Str(v)
}
