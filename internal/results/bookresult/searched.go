package bookresult

// This file defines the openings as their search keeps them, so that thresholds can be applied whatever becomes of the book's file.

// An Opening is one that was searched. The search writes one for each Scored, and then a BookEnd, as a stream in package rawjson's form.
type Opening struct {
	Listed
	// Text is what the new book gets if it passes.
	Text string `json:"text"`
}

// A BookEnd follows the last Opening.
type BookEnd struct {
	// InBook is as in Summary.
	InBook int `json:"in_book"`
}
