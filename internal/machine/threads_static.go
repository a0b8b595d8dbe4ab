//go:build linux && !cgo

package machine

const threadSpace = 0
