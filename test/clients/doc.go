// Package clients tests the guards in the real Copilot CLI, Gemini CLI and Codex,
// against a scripted model on loopback. `make test-clients` installs and runs them.
package clients
