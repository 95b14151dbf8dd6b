val MATERIAL = intArrayOf(100, 250, 330, 500, 900, 0, -100, -250, -330, -500, -900, 0)
val PAWN_RANKS = intArrayOf(0, 0, 0, 0, 0, 0, 0, 0)
const val TEMPO = 0.1f
const val LAST_RANK = 7
const val MARGIN = 50

fun evaluate(fen: List<String>): Int {
    var score = 0
    var row = 0
    for (c in fen[0]) {
        val piece = "PNBRQKpnbrqk".indexOf(c)
        if (c == '/') row++
        if (piece >= 0) score += MATERIAL[piece]
        if (c == 'P') score += PAWN_RANKS[LAST_RANK - row]
        if (c == 'p') score -= PAWN_RANKS[row]
    }
    return (TEMPO * 100).toInt() + if (fen[1] == "w") score else -score
}

fun main() {
    var fen = ""
    for (line in System.`in`.bufferedReader().lineSequence()) {
        if (line.startsWith("position fen ")) fen = line.substring(13)
        when (line) {
            "eval" -> println(evaluate(fen.split(" ")))
            "uci" -> println("id name mini $MARGIN\nuciok")
            "isready" -> println("readyok")
            "quit" -> return
        }
    }
}
