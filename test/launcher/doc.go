// Package launcher tests hooks/launch and bin/lua-builder. The scripts are the
// real ones; the compiler and the executables are stand-ins, so that a test
// decides when and how a build ends.
package launcher
