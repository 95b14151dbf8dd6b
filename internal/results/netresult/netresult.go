// Package netresult defines the JSON files that describe a training run and a
// series of generations. Recipes write them; the terminal and the report read them.
package netresult

// Version is the format of both files.
const Version = 1

// Training is out/net/training.json. A loss is the mean squared error between
// the predicted and the wanted winning chance.
type Training struct {
	Version int    `json:"version"`
	Shape   string `json:"shape"` // such as "(768 -> 32)x2 -> 1"
	// Positions were trained on; it is 0, for unknown, with an outside trainer.
	Positions int64 `json:"positions"`
	// HeldOut is how many positions the losses were measured on. It is 0 for a custom shape, which has none.
	HeldOut int64 `json:"held_out"`
	// SeenInTraining is set when those were not held out after all, as an outside
	// trainer had all of the data and there was no validation set.
	SeenInTraining bool `json:"seen_in_training,omitempty"`
	// Epochs is empty when an outside trainer made the net.
	Epochs []Epoch `json:"epochs"`
	// MaterialLoss is the held-out loss of the best fit of piece values alone.
	MaterialLoss float64 `json:"material_loss"`
	// NetLoss is the held-out loss of the exported file, in integer arithmetic.
	NetLoss float64 `json:"net_loss"`
	// Quantising is nil when an outside trainer made the net.
	Quantising *Quantising `json:"quantising,omitempty"`
}

// An Epoch is one pass over the training positions.
type Epoch struct {
	Epoch       int     `json:"epoch"` // from 1
	Rate        float64 `json:"rate"`
	TrainLoss   float64 `json:"train_loss"`
	HeldOutLoss float64 `json:"held_out_loss"`
}

// Quantising is how far the exported file is from the float model on the
// held-out positions, in centipawns.
type Quantising struct {
	MeanError float64 `json:"mean_error"`
	MaxError  float64 `json:"max_error"`
}

// Generations is out/generations/generations.json.
type Generations struct {
	Version     int          `json:"version"`
	Generations []Generation `json:"generations"`
	// Best is the last generation that passed its gate, or 0 if none did.
	Best int `json:"best"`
}

// Product is what each generation makes: "net" or "tune".
func (g Generations) Product() string {
	if len(g.Generations) > 0 && g.Generations[0].Tuning != nil {
		return "tune"
	}
	return "net"
}

// A Generation is one round of self-play, training and a match.
type Generation struct {
	Generation int `json:"generation"` // from 1
	// PlayedBy is the generation whose net played these games and was the
	// opponent in the match; 0 is the engine's own evaluation.
	PlayedBy int      `json:"played_by"`
	Training Training `json:"training,omitzero"`
	// Tuning takes the place of Training in a series of tunes.
	Tuning *Tuning `json:"tuning,omitempty"`
	Match  Match   `json:"match"`
	// Kept means that it became the best so far.
	Kept bool `json:"kept"`
}

// A Tuning is the gist of a generation's tune.json.
type Tuning struct {
	Positions  int64   `json:"positions"`
	LossBefore float64 `json:"loss_before"`
	LossAfter  float64 `json:"loss_after"`
}

// A Match is a generation's gate, from the new net's side.
type Match struct {
	Wins   int     `json:"wins"`
	Draws  int     `json:"draws"`
	Losses int     `json:"losses"`
	Score  float64 `json:"score"`
	// Lower95, Elo and EloError are nil when the games give no interval.
	Lower95  *float64 `json:"lower95,omitempty"`
	Elo      *float64 `json:"elo,omitempty"`
	EloError *float64 `json:"elo_error,omitempty"`
	Passed   bool     `json:"passed"`
}
