// Package qa tries to break each contract of a QA run, through the command
// line. It needs Go alone: the test binary stands in for lua-builder and for
// lua-cli. Package e2e has the run with the real programs.
package qa
