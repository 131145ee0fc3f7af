package diag

import "strconv"

// FileAndLine returns the position as FILE:LINE, or "" if it is not known.
func (p Pos) FileAndLine() string {
	if !p.Known() {
		return ""
	}
	return p.File.Path + ":" + strconv.Itoa(int(p.Line))
}
