// Package luacli says what a lua-cli command line does, without running it.
//
// It holds two static tables. The grammar lists lua-cli's commands and their
// options, and [Parse] reads arguments with it the way lua-cli's own parser
// (commander 14) does. The effect table has one [Row] for each thing that
// lua-cli can be told to do. The gate, the permission template, the smoke check
// and the manual all derive from those rows.
//
// Arguments may hold words that are only known at run time. A quoted one is
// taken for what its place calls for: an option's value, or the verb's target.
// Anywhere else, and wherever the shell may split it, it could be any action
// word or option. The call is [Undecided] if one of those would make it
// stricter than it reads, and is left alone if none would.
//
// The package is linked into the hooks, so it does no work at start-up.
package luacli

// Version is the lua-cli release that the tables were checked against.
// Rows and options of later releases come from their documentation.
const Version = "3.37.0"
