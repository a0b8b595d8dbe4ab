// Package study holds what a study is made of. A trial has four roles:
//
//	data → split → method → metric
//
// The data is generated or read, and holds the truth. A split turns it into a
// problem, which holds no truth, and the truth that scores it. A [Method] turns
// a problem into an answer, and a [Metric] turns an answer and the truth into
// numbers. A [Study] names the types that pass between the roles, and has a
// table of methods, of metrics and of generators, to which a program may add its
// own. A [Key] is a setting that a config can give and sweep, and a [Stage] is a
// computation that trials share.
//
// The folder examples/extend of the repository is a worked example.
package study
