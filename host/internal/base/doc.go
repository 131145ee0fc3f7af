// Package base is the lowest floor: values, diagnostics, secrets, the terminal and the controller's files. Nothing in it
// knows what a playbook or a host is.
package base
