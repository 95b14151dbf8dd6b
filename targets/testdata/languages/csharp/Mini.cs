using System;

namespace Mini {
    static class Program {
        #region Weights
        static readonly int[] MATERIAL = {100, 250, 330, 500, 900, 0, -100, -250, -330, -500, -900, 0};
        static readonly int[] PAWN_RANKS = new int[8];
        static float TEMPO => 0.1f;
        #endregion
        const int LAST_RANK = 7, MARGIN = 50;

        static int Evaluate(string[] fen) {
            int score = 0, row = 0;
            foreach (char c in fen[0]) {
                int piece = "PNBRQKpnbrqk".IndexOf(c), rank = LAST_RANK - row;
                if (c == '/') row++;
                if (piece >= 0) score += MATERIAL[piece] + (c == 'P' ? PAWN_RANKS[rank] : c == 'p' ? -PAWN_RANKS[row] : 0);
            }
            return (int)(TEMPO * 100) + (fen[1] == "w" ? score : -score);
        }

        static void Main() {
            for (string line, fen = ""; (line = Console.ReadLine()) != null && line != "quit"; ) {
                if (line.Length > 13 && line.Substring(0, 13) == "position fen ") fen = line.Substring(13);
                if (line == "eval") Console.WriteLine("Evaluation: " + Evaluate(fen.Split(' ')));
                if (line == "uci") Console.WriteLine("id name mini " + MARGIN + "\nuciok");
                if (line == "isready") Console.WriteLine("readyok");
            }
        }
    }
}
