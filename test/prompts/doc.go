// Package prompts holds the tests that keep the slash commands, the subagents and
// the manual true to the programs that they name, and that write docs/commands.md.
//
// A command line is any code span, or any line of a shell block, that starts
// with lua-cli or lua-builder. It may use the notation of a synopsis: UPPER_CASE
// or <angled> placeholders, [optional] parts, and a|b alternatives.
package prompts
