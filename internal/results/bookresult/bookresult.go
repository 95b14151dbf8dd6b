// Package bookresult defines what the evaluation of a book gives: the engines'
// scores, and the summary of which openings passed.
package bookresult

// Version is that of both formats.
const Version = 1

// Scores opens a stream of JSON values, in which each further one is a Scored.
type Scores struct {
	Version int      `json:"version"`
	Engines []Engine `json:"engines"`
	// Positions is how many there are to search. After an interruption fewer follow.
	Positions int `json:"positions"`
}

// An Engine is one that searched, with a limit such as "depth 8".
type Engine struct {
	Name  string `json:"name"`
	Limit string `json:"limit"`
}

// Scored is one opening with each engine's answer.
type Scored struct {
	// Index is its place in the book, from 0, faulty openings included.
	Index   int      `json:"index"`
	Answers []Answer `json:"answers"`
}

// A Listed is a Scored as a person would look at it. The list of a book is a stream of them.
type Listed struct {
	Scored
	FEN string `json:"fen"`
	// Opening holds its moves, and Replies each engine's, in standard algebraic notation.
	Opening string   `json:"opening,omitempty"`
	Replies []string `json:"replies"`
}

// An Answer is the end of one search.
type Answer struct {
	// Score is for the side to move, in centipawns or, with Mate, in moves.
	Score   int  `json:"score"`
	Mate    bool `json:"mate,omitempty"`
	NoScore bool `json:"no_score,omitempty"`
	// Move is in coordinates, and empty if there was none.
	Move string `json:"move,omitempty"`
}

// A Summary says how a book fared.
type Summary struct {
	Version int      `json:"version"`
	Book    string   `json:"book"`
	Engines []Engine `json:"engines"`

	Rules

	// Analysed is less than Positions only after an interruption.
	Positions int `json:"positions"`
	Analysed  int `json:"analysed"`
	Passed    int `json:"passed"`
	// InBook counts all the book's openings, searched or not.
	InBook int       `json:"in_book"`
	Failed []Failure `json:"failed"`
	// Histogram counts the openings by their largest absolute score, mates apart. It has no empty bins.
	Histogram []Bin `json:"histogram"`
}

// A Failure counts the openings that one rule was the first to refuse.
type Failure struct {
	Reason string `json:"reason"`
	N      int    `json:"n"`
}

// BinWidth is the width of a Bin in centipawns.
const BinWidth = 10

// A Bin counts the scores that are at least From and below From + BinWidth.
type Bin struct {
	From int `json:"from"`
	N    int `json:"n"`
}
