// Command empty is the baseline: what it costs to start any Go program.
package main

func main() {}
