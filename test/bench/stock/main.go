// Command stock runs a script on gopher-lua as it comes, as a baseline for the bridge.
package main

import (
	"log"
	"os"

	lua "github.com/yuin/gopher-lua"
)

func main() {
	// With the default limit on values, a concat of 10,000 items fails.
	machine := lua.NewState(lua.Options{RegistrySize: 1 << 14, RegistryGrowStep: 1 << 14, RegistryMaxSize: 1 << 21})
	if err := machine.DoFile(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}
