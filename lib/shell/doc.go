// Package shell finds every program that a command line may start.
package shell
