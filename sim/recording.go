package sim

import (
	"math/rand/v2"
	"sync"
)

// recording keeps the numbers of a random source, so that several readers can each
// have them all. A rand.Rand cannot be copied.
type recording struct {
	mu      sync.Mutex
	source  rand.Source
	numbers []uint64
}

// playback is a random source that gives the numbers of a recording from their start.
type playback struct {
	*recording
	next int
}

func (p *playback) Uint64() uint64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.next == len(p.numbers) {
		p.numbers = append(p.numbers, p.source.Uint64())
	}
	p.next++
	return p.numbers[p.next-1]
}
