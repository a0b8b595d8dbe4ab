package kernel

// tileNEON multiplies four rows by one panel.
//
//go:noescape
func tileNEON(out, rows *[4]*float32, panel *float32, depth int)

func productNEON(out []float32, stride int, data []float32, depth int, rows []int32, panels []float32, count int) {
	var from, to [4]*float32
	for first := 0; first < len(rows); first += len(from) {
		for p := range count {
			for t := range from {
				r := min(first+t, len(rows)-1) // a short tile repeats its last row
				from[t], to[t] = &data[int(rows[r])*depth], &out[r*stride+p*Lanes]
			}
			tileNEON(&to, &from, &panels[p*depth*Lanes], depth)
		}
	}
}
