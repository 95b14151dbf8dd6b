// A diagram of a position.

import { svg } from "./dom.js";

// Both sides use the filled shapes. The selector keeps a phone from drawing the pawn as an emoji.
const shapes = { k: "♚", q: "♛", r: "♜", b: "♝", n: "♞", p: "♟\uFE0E" };
const side = 45;

const centre = (square) => [(square.charCodeAt(0) - 96.5) * side, (8.5 - square[1]) * side];

// board draws White at the bottom, and a line for each move, which is in coordinates.
export function board(fen, moves = []) {
  const picture = svg("svg", { class: "board", viewBox: `0 0 ${8 * side} ${8 * side}`, role: "img", "aria-label": fen });
  const squares = fen.split(" ")[0].replaceAll("/", "").replace(/\d/g, (n) => " ".repeat(n));
  const pieces = [];
  [...squares].slice(0, 64).forEach((piece, i) => {
    const [file, row] = [i % 8, i >> 3];
    picture.append(svg("rect", { x: file * side, y: row * side, width: side, height: side, fill: (file + row) % 2 ? "#8da3bd" : "#e8ecf1" }));
    const shape = shapes[piece.toLowerCase()];
    if (shape) pieces.push(svg("text", { class: piece < "a" ? "w" : "b", x: (file + 0.5) * side, y: (row + 0.8) * side }, shape));
  });
  picture.append(...pieces);
  moves.forEach((move, engine) => {
    if (!/^([a-h][1-8]){2}/.test(move)) return;
    const aside = 8 * (engine - (moves.length - 1) / 2); // So that equal moves both show.
    const [x1, y1, x2, y2] = [...centre(move), ...centre(move.slice(2))].map((at, i) => (i % 2 ? at : at + aside));
    picture.append(svg("g", { class: `engine-${engine % 4}` }, svg("line", { x1, y1, x2, y2 }), svg("circle", { cx: x2, cy: y2, r: 8 })));
  });
  return picture;
}
