package function

// Listing gathers an inventory plugin's hosts and groups. One that is added again gets the groups and variables of both.
type Listing struct {
	hosts, groups []any
}

// AddHost adds a host, and puts it in groups. The variables may be nil.
func (l *Listing) AddHost(name string, groups []string, vars *Object) {
	l.hosts = append(l.hosts, new(Object).Set("name", name).Set("groups", groups).Set("vars", vars))
}

// AddGroup gives a group child groups and variables. A group that a host names need not be added.
func (l *Listing) AddGroup(name string, children []string, vars *Object) {
	l.groups = append(l.groups, new(Object).Set("name", name).Set("children", children).Set("vars", vars))
}
