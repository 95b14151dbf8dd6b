// Diagrams of the model's example positions.

package report

import (
	"bytes"
	"encoding/base64"
	"html/template"
	"image/color"
	"regexp"
	"strings"

	"github.com/notnil/chess"
	"github.com/notnil/chess/image"

	"github.com/kingmaker/kingmaker/internal/results/kingmodel"
)

type diagram struct {
	kingmodel.Example
	Side  string
	Image template.URL
}

var indentation = regexp.MustCompile(`\s{2,}`)

// newDiagram draws the board from the defender's side, with its king marked.
func newDiagram(example kingmodel.Example) (_ diagram, ok bool) {
	// The library knows no Chess960 castling rights, so it gets the pieces alone.
	pieces, _, _ := strings.Cut(example.FEN, " ")
	var board chess.Board
	if board.UnmarshalText([]byte(pieces)) != nil {
		return diagram{}, false
	}
	side := chess.White
	if example.Defender == "b" {
		side = chess.Black
	}
	var kings []chess.Square
	for square, piece := range board.SquareMap() {
		if piece == chess.NewPiece(chess.King, side) {
			kings = append(kings, square)
		}
	}
	var svg bytes.Buffer
	err := image.SVG(&svg, &board, image.Perspective(side),
		image.SquareColors(color.RGBA{232, 236, 241, 255}, color.RGBA{141, 163, 189, 255}), image.MarkSquares(color.RGBA{250, 190, 80, 255}, kings...))
	// Without a view box the picture would be cropped, not scaled.
	scalable := strings.Replace(indentation.ReplaceAllString(svg.String(), " "), "<svg ", `<svg viewBox="0 0 360 360" `, 1)
	url := template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString([]byte(scalable))) //nolint:gosec // Base64 of a drawing that holds no user's text.
	return diagram{example, side.Name(), url}, err == nil
}
