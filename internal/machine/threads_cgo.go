//go:build linux && cgo

package machine

// threadSpace is the address space that the C library maps for each thread: a
// stack and an arena. The standard library links it in wherever cgo is on.
const threadSpace = 72 << 20
