// Package sim supplies the data of the experiments: generators of user cubes,
// image corpora and query traces, and the splits that hide part of any data.
//
// Generators take options and a random source and return values. They touch no
// file, clock or global state.
package sim
