package abi

// FileType says what a path is.
type FileType string

// The types of file. Absent is a path that does not exist.
const (
	Absent      FileType = "absent"
	Regular     FileType = "file"
	Directory   FileType = "directory"
	Symlink     FileType = "link"
	BlockDevice FileType = "block"
	CharDevice  FileType = "char"
	Pipe        FileType = "pipe"
	Socket      FileType = "socket"
)

// File describes a path.
type File struct {
	Path string   `json:"path"`
	Type FileType `json:"type"`
	// Mode holds the twelve permission bits.
	Mode uint32 `json:"mode,omitempty"`
	UID  int    `json:"uid,omitempty"`
	GID  int    `json:"gid,omitempty"`
	// User and Group are empty if the id has no name.
	User  string `json:"user,omitempty"`
	Group string `json:"group,omitempty"`
	Size  int64  `json:"size,omitempty"`

	Inode      uint64 `json:"inode,omitempty"`
	Device     uint64 `json:"device,omitempty"`
	DeviceType uint64 `json:"device_type,omitempty"`
	Links      int    `json:"links,omitempty"`
	Blocks     int64  `json:"blocks,omitempty"`
	BlockSize  int64  `json:"block_size,omitempty"`
	// The times are nanoseconds since 1970.
	Atime int64 `json:"atime,omitempty"`
	Mtime int64 `json:"mtime,omitempty"`
	Ctime int64 `json:"ctime,omitempty"`

	// Target is a link's text. Real is the path with every link resolved, as far as they lead; it is set for a
	// link, and when a link was followed.
	Target string `json:"target,omitempty"`
	Real   string `json:"real,omitempty"`
	// Access holds the letters of "rwx" that the acting user has.
	Access   string `json:"access,omitempty"`
	Checksum string `json:"checksum,omitempty"`
	// Context is the SELinux label, if there is one.
	Context string `json:"context,omitempty"`
	// Flags holds the inode's flags, which lsattr shows, and Generation its version. Stat.Flags asks for them.
	Flags      *uint32 `json:"flags,omitempty"`
	Generation *uint32 `json:"generation,omitempty"`

	// Error is set by Walk on a folder that could not be listed.
	Error string `json:"error,omitempty"`
	// Handle names a controller file's content, for Write.Handle and Read.Handle. It lasts for the module's call.
	Handle int `json:"handle,omitempty"`
}

// Stat describes a path in Reply.File. A missing path is no error: its type is Absent.
type Stat struct {
	Path   string `json:"path"`
	Follow bool   `json:"follow,omitempty"`
	// Checksum asks for a readable regular file's digest in hex: crc32, md5, sha1, sha224, sha256, sha384, sha512,
	// sha3_224, sha3_256, sha3_384 or sha3_512.
	Checksum string `json:"checksum,omitempty"`
	Flags    bool   `json:"flags,omitempty"`
	// Resolve sets File.Real whatever the path is, even if it is missing.
	Resolve bool `json:"resolve,omitempty"`
	// Join, in place of Path, gives the Size and the Checksum that a file with this content would have.
	Join *Content `json:"join,omitempty"`
}

// Read returns a file's content in Reply.Data: that of Path on the target, or that of a Handle.
type Read struct {
	Path   string `json:"path,omitempty"`
	Handle int    `json:"handle,omitempty"`
	Offset int64  `json:"offset,omitempty"`
	// Length, if set, reads at most so many bytes. Without it, a file too large for a reply is CodeTooLarge.
	Length int64 `json:"length,omitempty"`
	// Search lets the target search the file instead.
	Search *Search `json:"search,omitempty"`
}

// Walk lists what is under a folder in Reply.Files, sorted by name, each folder before its content.
type Walk struct {
	Path string `json:"path"`
	// Depth, if set, is how many levels to list.
	Depth int `json:"depth,omitempty"`
	// Follow descends into links to folders, except those that lead back up the walk. They are still listed as links.
	Follow   bool   `json:"follow,omitempty"`
	Checksum string `json:"checksum,omitempty"`
	// Limit, if set, makes a walk of more entries fail with CodeTooLarge. The target has a limit of its own too.
	Limit int `json:"limit,omitempty"`
	// With a Depth of 1, Page ends the list after so many entries, and After starts it behind that name. A plan ignores
	// both, and lists all.
	Page  int    `json:"page,omitempty"`
	After string `json:"after,omitempty"`
}

// Glob returns the sorted matches of a shell pattern in Reply.Paths.
type Glob struct {
	Pattern string `json:"pattern"`
}

// Expand returns Text in Reply.Path, with $NAME, ${NAME} and a leading ~ or ~user replaced. An unknown name stays.
type Expand struct {
	Text string `json:"text"`
}

// IDs looks up a user and a group, each by name or number and each optional, and answers in Reply.Owner.
type IDs struct {
	User  string `json:"user,omitempty"`
	Group string `json:"group,omitempty"`
}

// Owner holds the ids that IDs found, with -1 for one that it did not, and the acting user's defaults for new files.
type Owner struct {
	UID     int    `json:"uid"`
	GID     int    `json:"gid"`
	SelfUID int    `json:"self_uid"`
	SelfGID int    `json:"self_gid"`
	Umask   uint32 `json:"umask"`
}

// Attrs are a file's settable attributes. One that is absent is left alone.
type Attrs struct {
	Mode    *uint32 `json:"mode,omitempty"`
	UID     *int    `json:"uid,omitempty"`
	GID     *int    `json:"gid,omitempty"`
	Atime   *int64  `json:"atime,omitempty"`
	Mtime   *int64  `json:"mtime,omitempty"`
	Context string  `json:"context,omitempty"`
	Flags   *uint32 `json:"flags,omitempty"`
}

// Write replaces or creates a file atomically, and describes it in Reply.File. The content is Data, a Handle, the
// target's own file From, or Join. What Attrs leave out is kept from the old file, or is the default for a new one.
// A link at Path is replaced, not followed.
type Write struct {
	Path   string `json:"path"`
	Data   []byte `json:"data,omitempty"`
	Handle int    `json:"handle,omitempty"`
	From   string `json:"from,omitempty"`
	// Join needs CapRead. Its parts may come from the file that is replaced.
	Join *Content `json:"join,omitempty"`
	Attrs
	// Validate is a command that must accept the new content first. %s stands for its file. It needs CapExecute.
	Validate []string `json:"validate,omitempty"`
	// Backup keeps a copy of the old file beside it, and returns its name in Reply.Path.
	Backup bool `json:"backup,omitempty"`
	// Unsafe allows writing in place where the file cannot be replaced, such as a bind mount. If it is left out,
	// ANSIBLE_UNSAFE_WRITES in the target's environment decides.
	Unsafe *bool `json:"unsafe,omitempty"`
}

// Mkdir makes a folder, and lists those that it made in Reply.Paths. Each gets Attrs.
type Mkdir struct {
	Path string `json:"path"`
	// Parents makes missing parents too, and accepts a folder that is already there.
	Parents bool `json:"parents,omitempty"`
	Attrs
}

// Temp makes a private, empty file or folder with a random name, and returns it in Reply.Path.
type Temp struct {
	// Dir defaults to the target's folder for temporary files.
	Dir       string `json:"dir,omitempty"`
	Prefix    string `json:"prefix,omitempty"`
	Suffix    string `json:"suffix,omitempty"`
	Directory bool   `json:"directory,omitempty"`
	// Scratch puts it in the engine's own folder on the target, where programs can be run, in place of Dir.
	Scratch bool `json:"scratch,omitempty"`
}

// Link makes Path a link to Target. It atomically replaces anything at Path but a folder.
type Link struct {
	Path   string `json:"path"`
	Target string `json:"target"`
	Hard   bool   `json:"hard,omitempty"`
}

// Change sets a path's attributes, the owner first.
type Change struct {
	Path   string `json:"path"`
	Follow bool   `json:"follow,omitempty"`
	Attrs
}

// ChangeTree gives all that is under a folder the attributes that are set, and tells in Reply.Count how many files
// differed. Where the engine must know each change, as for a plan, an undo log or a narrowed grant, it fails with
// CodeUnknown before it makes any: use Walk and Change then.
type ChangeTree struct {
	Path string `json:"path"`
	// Follow also changes what links lead to, and descends as Walk does.
	Follow bool `json:"follow,omitempty"`
	// Mode is octal digits, or chmod's symbolic form.
	Mode  string `json:"mode,omitempty"`
	UID   *int   `json:"uid,omitempty"`
	GID   *int   `json:"gid,omitempty"`
	Atime *int64 `json:"atime,omitempty"`
	Mtime *int64 `json:"mtime,omitempty"`
	// Check only counts, and needs no CapWrite.
	Check bool `json:"check,omitempty"`
}

// Rename moves a path within its file system.
type Rename struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Remove deletes a path. One that is missing is no error.
type Remove struct {
	Path      string `json:"path"`
	Recursive bool   `json:"recursive,omitempty"`
}
