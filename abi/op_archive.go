package abi

// Members has the engine read a tar or zip file, the target's file Path or a Handle, so that the module can unpack it
// with Write. Reply.Files lists the members in the archive's order and under its names. A regular file has a Handle
// and its SHA-1, or if it is a hard link, the other member's name in Target.
//
// That brings all content through the controller, so the engine does it only while a plan is made or applied. At
// other times the answer is CodeUnknown. After any error, use the target's own program.
type Members struct {
	Path   string `json:"path,omitempty"`
	Handle int    `json:"handle,omitempty"`
}
