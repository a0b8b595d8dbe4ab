// Package sim supplies the data of the experiments: generators of user cubes,
// image corpora and query traces, and the readers and writers of users' files.
//
// Generators take options and a random source and return values. They touch no
// file, clock or global state.
package sim
