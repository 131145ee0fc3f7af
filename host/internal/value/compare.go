package value

// Equal is Python's ==.
func Equal(a, b any) bool { return a == b }
