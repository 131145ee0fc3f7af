// Package project is the floor of what the user wrote, and what it means: playbooks, inventories, variables and
// templates. Nothing in it reaches a host.
package project
