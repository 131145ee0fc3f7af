package jinja

// Add returns what the expression left + right gives.
func Add(left, right any) (any, error) { return operate("+", left, right) }
