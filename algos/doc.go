// Package algos clusters the rows of a table that has holes, and predicts the
// missing cells. It holds k-means, the five methods of C. Shahabi and Y.-S. Chen
// ("A Unified Framework to Incorporate Soft Query into Image Retrieval Systems",
// ICEIS 2001), and methods that improve on them. The packages below it hold the
// other algorithms, and follow the same conventions.
//
// Every function takes its options and its random source as arguments and
// returns values. None reads a file or the clock, prints, or changes its input.
// Indices start at 0 and every tie goes to the lowest index. Cells are float32;
// sums and reported figures are float64. A Workers option changes the speed and
// never the result.
//
// Many products are wrapped in a conversion that seems to do nothing, as in
// sum += float64(a*b). Without it, Go may fuse the multiplication and the addition
// into one instruction that rounds once instead of twice, and it does so on some
// processors only. The conversion forces the first rounding, so that every
// machine computes the same bits.
package algos
