package kernel

//go:noescape
func overlapNEON(keys, table []uint16, query []Bin)
