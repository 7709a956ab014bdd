//go:build !linux

package clients

// rerunOnLoopback does nothing: here only the rig's proxy confines the clients.
func rerunOnLoopback() (status int, ran bool) { return 0, false }
