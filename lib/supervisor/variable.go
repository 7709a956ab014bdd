package supervisor

// PipesVariable is set in a shell whose output is filtered, to the inode numbers of
// the filter's pipes. The Node.js preload makes writes to those blocking, as they are to a file.
const PipesVariable = "LUA_BUILDER_PIPES"
