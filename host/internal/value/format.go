package value

import "fmt"

// Str is Python's str.
func Str(v any) string { return fmt.Sprint(v) }
