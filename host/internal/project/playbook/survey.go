package playbook

import "slices"

// TaskDirs returns the folders in which an include_tasks looks for its file, in order.
func (t *Task) TaskDirs() []string {
	var dirs []string
	for dir := range t.taskDirs(false) {
		if !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// Files returns the task files that led to a context, outermost first. The caller must not change them.
func (c *Context) Files() []string { return c.files }

// RoleDirs returns the folders in which a task looks for a role that is in no collection, in order.
func (l *Loader) RoleDirs(task *Task) []string { return l.roleDirs(task.Context) }

// RolePath returns the folder of the role that a task would mean by a name, or "".
func (l *Loader) RolePath(task *Task, name string) string {
	if files := (&loading{Loader: l}).findRole(roleUse{name: name}, task.Context); files != nil {
		return files.Path
	}
	return ""
}
