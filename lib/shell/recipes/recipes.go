// Package recipes works out which shell commands make, just or task would run.
// Every target is taken to be out of date.
package recipes

// Unknown stands for a stretch of text that is only known at run time.
const Unknown = "\x00"

// A Host gives the files and the environment, and is told of each command.
type Host interface {
	// Read returns a file's text, and its name as a message shows it.
	Read(path string) (name, text string, ok bool)
	Glob(pattern string) []string
	// Getenv returns a variable, if it is known to be set.
	Getenv(name string) (string, bool)
	// Spend counts work and text against the caller's limits.
	Spend(bytes int)
	Run(Step)
}

// A Step is shell text that is run.
type Step struct {
	Code string
	// Args are its $1, $2 and so on.
	Args []string
	Env  map[string]string
	// Route names the goal, and then the file and line.
	Route []string
	// Guessed is set when the goal was not known.
	Guessed bool
}

// maxNesting bounds includes, prerequisites and references within references.
const maxNesting = 64
