//go:build !linux

package program

import "time"

var begun = time.Now()

// processorTime reads the clock, since this system does not tell the processor
// time of a running process together with its children.
func processorTime(int) time.Duration { return time.Since(begun) }
