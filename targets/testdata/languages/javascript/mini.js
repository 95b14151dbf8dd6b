const MATERIAL = [100, 250, 330, 500, 900, 0, -100, -250, -330, -500, -900, 0]
const PAWN_RANKS = new Int16Array([0, 0, 0, 0, 0, 0, 0, 0])
const TEMPO = 0.1
const LAST_RANK = 7, MARGIN = 50

function evaluate([board, side]) {
  let score = 0
  board.split('/').forEach((text, row) => {
    const rank = LAST_RANK - row
    for (const c of text.replace(/\d/g, '')) {
      score += MATERIAL['PNBRQKpnbrqk'.indexOf(c)] + (c === 'P' ? PAWN_RANKS[rank] : c === 'p' ? -PAWN_RANKS[row] : 0)
    }
  })
  return Math.trunc(TEMPO * 100) + (side === 'w' ? score : -score)
}

let fen
require('readline').createInterface({ input: process.stdin }).on('line', line => {
  if (line.startsWith('position fen ')) fen = line.slice(13).split(' ')
  if (line === 'eval') console.log(`eval: ${evaluate(fen)}`)
  if (line === 'uci') console.log('id name mini', MARGIN, '\nuciok')
  if (line === 'isready') console.log('readyok')
  if (line === 'quit') process.exit()
})
