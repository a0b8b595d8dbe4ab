// Package algos holds the methods of two papers, and methods that improve on
// them:
//
//   - C. Shahabi and Y.-S. Chen, "A Unified Framework to Incorporate Soft Query
//     into Image Retrieval Systems", ICEIS 2001: clustering of incomplete user
//     profiles, and soft queries.
//   - M.-L. Shyu, S.-C. Chen, M. Chen and C. Zhang, "Affinity Relation Discovery
//     in Image Database Clustering and Content-based Retrieval", ACM Multimedia
//     2004: Markov Model Mediators (MMM).
//
// Every function takes its options and its random source as arguments and
// returns values. None reads a file or the clock, prints, or changes its input.
// Indices start at 0 and every tie goes to the lowest index. Cells are float32;
// sums and reported figures are float64. A Workers option changes the speed and
// never the result.
package algos
