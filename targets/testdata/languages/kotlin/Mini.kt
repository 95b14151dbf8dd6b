val MATERIAL = intArrayOf(100, 250, 330, 500, 900, 0, -100, -250, -330, -500, -900, 0)
val PAWN_RANKS = intArrayOf(0, 0, 0, 0, 0, 0, 0, 0)
const val TEMPO = 0.1
const val LAST_RANK = 7
const val MARGIN = 50

fun evaluate(fen: List<String>): Int {
    var score = 0
    for ((row, text) in fen[0].split("/").withIndex()) {
        val rank = LAST_RANK - row
        for (c in text.filter { it.isLetter() }) {
            score += MATERIAL["PNBRQKpnbrqk".indexOf(c)] + if (c == 'P') PAWN_RANKS[rank] else if (c == 'p') -PAWN_RANKS[row] else 0
        }
    }
    return (TEMPO * 100).toInt() + if (fen[1] == "w") score else -score
}

fun main() {
    var fen = ""
    while (true) {
        when (val line = readLine() ?: "quit") {
            "eval" -> println("eval: ${evaluate(fen.split(" "))}")
            "uci" -> println("id name mini " + MARGIN + "\nuciok")
            "isready" -> println("readyok")
            "quit" -> return
            else -> if (line.startsWith("position fen ")) fen = line.substring(13)
        }
    }
}
