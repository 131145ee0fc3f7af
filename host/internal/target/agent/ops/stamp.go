package ops

import (
	"encoding/binary"
	"os"

	"golang.org/x/sys/unix"

	"github.com/playwarden/playwarden/abi"
)

// CodeStale answers the first operation of a batch that Batch.Fresh kept from running.
const CodeStale abi.Code = "stale"

// LoginStamp changes when a file does from which sudo and su give this user's processes their groups, environment
// and limits. Root gains nothing from a group, so for root the accounts do not count.
func LoginStamp() string {
	paths := []string{"/etc/environment", "/etc/default/locale", "/etc/security/limits.conf", "/etc/security/limits.d"}
	if os.Geteuid() != 0 {
		paths = append(paths, "/etc/passwd", "/etc/group")
	}
	var stamp []byte
	for _, path := range paths {
		var st unix.Stat_t
		_ = unix.Stat(path, &st) // A missing file counts as zeros.
		stamp = binary.AppendUvarint(binary.AppendVarint(binary.AppendVarint(stamp, st.Ctim.Nano()), st.Size), st.Ino)
	}
	return string(stamp)
}
