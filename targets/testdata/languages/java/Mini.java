import java.io.*;

public class Mini {
    static final int[] MATERIAL;
    static final int[] PAWN_RANKS = new int[8];
    static final float TEMPO = 0.1f;
    static final int LAST_RANK = 7, MARGIN = 50;

    static {
        MATERIAL = new int[] {100, 250, 330, 500, 900, 0, -100, -250, -330, -500, -900, 0};
    }

    static int evaluate(String[] fen) {
        int score = 0, row = 0;
        for (char c : fen[0].toCharArray()) {
            int piece = "PNBRQKpnbrqk".indexOf(c), rank = LAST_RANK - row;
            if (c == '/') row++;
            if (piece >= 0) score += MATERIAL[piece] + (c == 'P' ? PAWN_RANKS[rank] : c == 'p' ? -PAWN_RANKS[row] : 0);
        }
        return (int) (TEMPO * 100) + (fen[1].equals("w") ? score : -score);
    }

    public static void main(String[] args) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        for (String line, fen = ""; (line = in.readLine()) != null && !line.equals("quit"); ) {
            if (line.startsWith("position fen ")) fen = line.substring(13);
            if (line.equals("eval")) System.out.println(evaluate(fen.split(" ")));
            if (line.equals("uci")) System.out.println("id name mini ".concat(Integer.toString(MARGIN)).concat("\nuciok"));
            if (line.equals("isready")) System.out.println("readyok");
        }
    }
}
