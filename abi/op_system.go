package abi

// Exec runs a program without a shell, in the task's environment, and answers in Reply.Exit. An exit code other
// than zero is no error; a program that cannot be started is one.
type Exec struct {
	Argv []string `json:"argv"`
	// Expand treats each argument as the operation Expand does.
	Expand bool              `json:"expand,omitempty"`
	Dir    string            `json:"dir,omitempty"`
	Env    map[string]string `json:"env,omitempty"`
	Stdin  []byte            `json:"stdin,omitempty"`
	// Creates and Removes are shell patterns, relative to Dir. The program does not run if the first matches
	// something or the second matches nothing.
	Creates string `json:"creates,omitempty"`
	Removes string `json:"removes,omitempty"`
	// TimeoutMS, if set, stops the program after so long, with CodeTimeout. To stop a program, the target sends
	// SIGTERM to its session, and SIGKILL to what is left five seconds later.
	TimeoutMS int64 `json:"timeout_ms,omitempty"`
	// NeverKill marks a program that does damage if it is cut short, as a package manager does. On a timeout, an
	// interrupt or a lost connection it gets no signal and runs on, with its output discarded, and there is no Exit.
	// It cannot be combined with Terminal.
	NeverKill bool `json:"never_kill,omitempty"`
	// Looks says that the program changes nothing. A plan withholds any other from a module on its overlay.
	Looks bool `json:"looks,omitempty"`
	// Writes says that the program changes nothing but these paths, and makes nothing else but the folders that lead
	// to them. An undo log then covers it. It needs CapWrite.
	Writes []string `json:"writes,omitempty"`
	// Live says that the output is the task's purpose, and may be shown as it comes. Leave it off for a program that
	// the module runs for its own ends, since that may print secrets. It has no effect with Job or Terminal.
	Live bool `json:"live,omitempty"`
	// Job detaches the program. Reply.Path then names its status file.
	Job *Job `json:"job,omitempty"`
	// Terminal runs the program on a terminal, in place of Stdin. Exit.Stdout has all that the terminal showed, and
	// TimeoutMS counts from the last answer.
	Terminal *Terminal `json:"terminal,omitempty"`
}

// Terminal answers a program's prompts. One that has no answer left stops the program, with CodeRejected, an Exit,
// and its pattern in Reply.Path.
type Terminal struct {
	Prompts []Prompt `json:"prompts,omitempty"`
	// Echo shows the answers.
	Echo bool `json:"echo,omitempty"`
}

// Prompt is a question that a program may ask. The one that matches earliest in the output is answered.
type Prompt struct {
	// Pattern is a regular expression in Python's syntax, in which a dot matches a line end too.
	Pattern string `json:"pattern"`
	// Answers are typed as they are, one each time. With Repeat, the last never runs out.
	Answers []string `json:"answers"`
	Repeat  bool     `json:"repeat,omitempty"`
}

// Raw runs a command line in the login shell, without the agent, and answers in Reply.Exit.
type Raw struct {
	Command string `json:"command"`
	// Executable, if set, is the shell that runs Command.
	Executable string `json:"executable,omitempty"`
	// Live is as in Exec.
	Live bool `json:"live,omitempty"`
}

// Exit is how a program ended.
type Exit struct {
	// Code is the exit code, or minus the signal that killed it.
	Code   int    `json:"code"`
	Stdout []byte `json:"stdout,omitempty"`
	Stderr []byte `json:"stderr,omitempty"`
	// Start and End are the target's clock in nanoseconds since 1970, and Zone its seconds east of UTC.
	Start int64 `json:"start,omitempty"`
	End   int64 `json:"end,omitempty"`
	Zone  int   `json:"zone,omitempty"`
	// Guard is "creates" or "removes" if that kept the program from running.
	Guard string `json:"guard,omitempty"`
}

// Which looks for programs on PATH and in the sbin folders. Reply.Paths has a path or "" for each name.
type Which struct {
	Names []string `json:"names"`
}

// System describes the target and the acting user in Reply.System.
type System struct {
	// FQDN asks for the full host name, which may wait for DNS.
	FQDN bool `json:"fqdn,omitempty"`
	// Network asks for the interfaces.
	Network bool `json:"network,omitempty"`
	// Routes asks which way the target would send to each of these IP addresses. Nothing is sent.
	Routes []string `json:"routes,omitempty"`
}

// SystemInfo is the answer to System.
type SystemInfo struct {
	// The fields of uname.
	Name     string `json:"name"`
	Nodename string `json:"nodename"`
	Release  string `json:"release"`
	Version  string `json:"version"`
	Machine  string `json:"machine"`
	FQDN     string `json:"fqdn,omitempty"`
	// CPUs is how many processors the agent may use.
	CPUs int `json:"cpus"`

	UID   int    `json:"uid"`
	GID   int    `json:"gid"`
	EUID  int    `json:"euid"`
	EGID  int    `json:"egid"`
	User  string `json:"user"`
	Gecos string `json:"gecos"`
	Home  string `json:"home"`
	Shell string `json:"shell"`
	Dir   string `json:"dir"`
	// Env holds NAME=value entries, the task's environment included.
	Env []string `json:"env"`

	// Time is nanoseconds since 1970, and Zone seconds east of UTC. DSTName is the zone's name in summer.
	Time     int64  `json:"time"`
	Zone     int    `json:"zone"`
	ZoneName string `json:"zone_name"`
	DSTName  string `json:"dst_name"`

	Interfaces []Interface `json:"interfaces,omitempty"`
	// Routes has one for each address that was asked about.
	Routes []Route `json:"routes,omitempty"`
}

// Route is the kernel's way to an address. It is empty if there is none.
type Route struct {
	Interface string `json:"interface,omitempty"`
	Gateway   string `json:"gateway,omitempty"`
	// Source is the target's own address on that way.
	Source string `json:"source,omitempty"`
}

// Interface is a network interface.
type Interface struct {
	Name string `json:"name"`
	MAC  string `json:"mac,omitempty"`
	MTU  int    `json:"mtu"`
	Up   bool   `json:"up"`
	// Addresses are in CIDR form, in the kernel's order.
	Addresses []string `json:"addresses,omitempty"`
}

// Space describes the file system that holds a path, in Reply.Space.
type Space struct {
	Path string `json:"path"`
	// TimeoutMS, if set, gives up with CodeTimeout on a file system that hangs, as a lost NFS server's does.
	TimeoutMS int64 `json:"timeout_ms,omitempty"`
}

// SpaceInfo is the answer to Space.
type SpaceInfo struct {
	BlockSize       int64  `json:"block_size"`
	FragmentSize    int64  `json:"fragment_size"`
	Blocks          uint64 `json:"blocks"`
	BlocksAvailable uint64 `json:"blocks_available"`
	Inodes          uint64 `json:"inodes"`
	InodesAvailable uint64 `json:"inodes_available"`
}

// Ping makes one round trip to the agent.
type Ping struct{}
