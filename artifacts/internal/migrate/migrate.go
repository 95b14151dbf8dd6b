// Package migrate holds, with the packages below it, all that is known of what earlier releases stored.
//
// A stored key cannot be turned into the present one without the stage that asks for it. So a
// migration does not run when the store is opened, but when a stage misses its result. It runs
// once for each old result, which it then marks in the store's folder of verdicts, or moves.
//
//	1  programs/001_unwatched.go   commit 3151854   results of users' programs, keyed by Kingmaker's code
//	2  enginetime/                 both releases    games, pairs and searches, under their present keys
//	3  003_secrets.go              both releases    secrets in keys and in shards' arguments
//	4  004_costs.go                both releases    which builds are costly; inferred whenever a manifest is judged
//
// The releases are commits 3151854 and 9378f52.
package migrate
