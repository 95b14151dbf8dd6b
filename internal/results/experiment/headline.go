// Package experiment is the format of the records in experiments/, each of which holds a result and all that is needed to repeat it.
package experiment

// A Headline is what a result comes to, as one row of a table.
type Headline struct {
	// Figures holds the numbers by name. The half-width of a figure's 95% interval goes under its name and "_error".
	Figures map[string]float64 `json:"figures"`
	// Text is the main figure with its error, such as "+12.3 ± 5.1 Elo".
	Text string `json:"headline"`
	// Verdict is a word or two, such as "passed". It is empty for a result that judges nothing.
	Verdict string `json:"verdict,omitempty"`
	// Failed marks a verdict that goes against what was tried.
	Failed bool `json:"failed,omitempty"`
}
