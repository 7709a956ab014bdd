// Package gate tests the gate as a whole, in process: on labelled commands,
// against real shells, and on input that is past its limits.
//
// The labels in testdata are model-labelled, and were chosen to be hard.
package gate
