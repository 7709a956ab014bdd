// Package shell finds every program that a command line may start, without
// running anything. It knows nothing of Lua.
//
// It is an abstract interpreter. It walks the text in the order that a shell
// would, and keeps what the shell keeps: variables, functions, aliases, the
// current folder, and the files that the line has written so far. Where the
// shell would hold one value, it holds the set of values that are possible.
//
// # What it knows
//
// Literal text, and whatever follows from it and from the project's files. A
// condition that can be decided takes its branch; any other takes both, and
// the two outcomes are merged. A command whose words have several possible
// values is reported once for each.
//
// # What it cannot know
//
// The environment, the output of most programs, and their exit status. Such
// text is an unknown stretch in a Word, never an empty string, and the caller
// decides whether it matters. Unknown text that was made from known text
// remembers it; if it is then run, the known text is followed as a guess.
//
// # What it answers then
//
// Each text has a budget of its own, so that one costly file hides nothing
// after it. What is too much work to follow exactly is skimmed (skim.go), and
// what cannot be parsed or skimmed is tried line by line (salvage.go). Both
// report their commands as guesses. Text that is past a limit, and that the
// observer cares about, is also a Gap. The analysis errs towards reporting a
// command that will not run.
//
// This package holds the language. What each program does with its arguments
// (sudo, npm, make, python) is in package programs, which works through a
// Process.
package shell
