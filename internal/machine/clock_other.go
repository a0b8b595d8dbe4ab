//go:build !unix

package machine

import "time"

var started = time.Now()

// ThreadTime returns the time since the start. Windows counts processor time in
// steps of 16 ms, which is longer than most methods take.
func ThreadTime() time.Duration { return time.Since(started) }

// ProcessTime is ThreadTime.
func ProcessTime() time.Duration { return ThreadTime() }
