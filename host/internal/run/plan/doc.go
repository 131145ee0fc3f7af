// Package plan predicts what a run will do to each file, and holds a later run to that.
//
//	Planner   follows a run that changes nothing: writes go to each machine's overlay, and all else is check mode
//	  Report    what the user sees: net changes, and what could not be predicted
//	  Saved     what a plan file holds: each file as it was, and each state that it passes through
//	Holder    follows a real run, and refuses the writes that a Saved does not have
//
// Both are observers of the scheduler, and both keep track of doubt: the reason why a step is not predicted. Doubt
// starts at a program, the clock or chance, and spreads through variables, includes, handlers and, in a plan, files.
// The Holder works it out anew, since a real run may come to tasks that the plan never saw.
package plan
