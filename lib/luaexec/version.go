package luaexec

// Version prints lua-cli's own version.
func Version() Call { return Call{words: []string{"--cli-version"}, limit: readLimit, signedOut: true} }
