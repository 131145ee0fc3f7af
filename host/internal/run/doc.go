// Package run is the floor that runs plays: scheduling, running a task, the journal and events.
package run
