package sim

import (
	"crypto/sha256"
	"encoding/binary"
	"math/rand/v2"
)

// Stream returns the random source of one named stage of one repeat. It depends
// on nothing else, so every method and sweep point of a repeat meets the same
// draws, whatever the order of work.
func Stream(seed uint64, repeat int, stage string) *rand.Rand {
	name := binary.LittleEndian.AppendUint64(make([]byte, 0, 64), seed)
	name = binary.LittleEndian.AppendUint64(name, uint64(repeat))
	sum := sha256.Sum256(append(name, stage...))
	return rand.New(rand.NewPCG(binary.LittleEndian.Uint64(sum[:8]), binary.LittleEndian.Uint64(sum[8:16])))
}
