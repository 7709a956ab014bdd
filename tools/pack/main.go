// Command pack does the steps of packaging for the Makefile and goreleaser. It
// runs at the root of a checkout.
package main

import (
	"errors"
	"fmt"
	"os"

	"lua-agent-builder/lib/release/bundle"
)

const usage = `usage: pack validate
       pack check-tag TAG
       pack files OS DIR
       pack licenses OS DIR
       pack marketplaces BASE_URL DIR`

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "pack:", err)
		os.Exit(1)
	}
}

func run(args []string) (err error) {
	is := func(step string, operands int) bool { return len(args) == 1+operands && args[0] == step }
	checkout := os.DirFS(".")
	var files bundle.Files
	switch {
	case is("validate", 0):
		return bundle.Validate(checkout)
	case is("check-tag", 1):
		return bundle.CheckTag(args[1])
	case is("files", 2):
		files, err = bundle.Read(checkout, args[1])
	case is("licenses", 2):
		files, err = bundle.Licenses(".", args[1])
	case is("marketplaces", 2):
		files, err = bundle.Marketplaces(checkout, args[1])
	default:
		return errors.New(usage)
	}
	if err != nil {
		return err
	}
	return files.Write(args[2])
}
