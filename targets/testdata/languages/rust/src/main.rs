const MATERIAL: [i32; 12] = [100, 250, 330, 500, 900, 0, -100, -250, -330, -500, -900, 0];
const PAWN_RANKS: [i32; 8] = [0; 8];
const TEMPO: f32 = 0.1;
const LAST_RANK: usize = 7;
const MARGIN: i32 = 50;

fn evaluate<'a>(fen: &'a str) -> i32 {
    let (board, rest) = fen.split_once(' ').unwrap();
    let mut score = 0;
    for (row, text) in board.split('/').enumerate() {
        let rank = LAST_RANK - row;
        for piece in text.chars().filter_map(|c| "PNBRQKpnbrqk".find(c)) {
            score += MATERIAL[piece] + if piece == 0 { PAWN_RANKS[rank] } else if piece == 6 { -PAWN_RANKS[row] } else { 0 };
        }
    }
    (TEMPO * 100.0) as i32 + if rest.starts_with('w') { score } else { -score }
}

fn main() {
    let mut fen = String::new();
    for line in std::io::stdin().lines().map(Result::unwrap) {
        match line.as_str() {
            "eval" => println!("eval: {}cp", evaluate(&fen)),
            "uci" => println!("id name mini {}\nuciok", MARGIN),
            "isready" => println!("readyok"),
            "quit" => break,
            _ => fen = line.strip_prefix("position fen ").unwrap_or(&fen).to_string(),
        }
    }
}
