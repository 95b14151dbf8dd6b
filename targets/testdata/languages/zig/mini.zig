// The C library's input and output stay the same from one release of Zig to the next.
extern "c" fn getchar() c_int;
extern "c" fn printf(format: [*:0]const u8, ...) c_int;
extern "c" fn fflush(stream: ?*anyopaque) c_int;

const MATERIAL = [12]i32{ 100, 250, 330, 500, 900, 0, -100, -250, -330, -500, -900, 0 };
const PAWN_RANKS = [_]i32{ 0, 0, 0, 0, 0, 0, 0, 0 };
const TEMPO: f32 = 0.1;
const LAST_RANK: usize = 7;
const MARGIN: c_int = 50;

fn evaluate(fen: []const u8) i32 {
    var score: i32 = 0;
    var row: usize = 0;
    var at: usize = 0;
    while (fen[at] != ' ') : (at += 1) {
        const rank = (LAST_RANK -% row) % 8;
        if (fen[at] == '/') row += 1;
        for ("PNBRQKpnbrqk", 0..) |letter, piece| {
            if (letter == fen[at]) score += MATERIAL[piece];
        }
        if (fen[at] == 'P') score += PAWN_RANKS[rank];
        if (fen[at] == 'p') score -= PAWN_RANKS[row];
    }
    return @as(i32, @intFromFloat(TEMPO * 100)) + if (fen[at + 1] == 'w') score else -score;
}

pub export fn main() c_int {
    var line: [200]u8 = undefined;
    var score: i32 = 0;
    while (true) {
        var n: usize = 0;
        var c = getchar();
        while (c >= ' ') : (c = getchar()) {
            line[n] = @intCast(c);
            n += 1;
        }
        if (c < 0 or line[0] == 'q') return 0;
        if (line[0] == 'p') score = evaluate(line[13..n]);
        if (line[0] == 'e' and n == 4) _ = printf("eval: %dcp\n", score);
        if (line[0] == 'u' and n == 3) _ = printf("id name mini %d\nuciok\n", MARGIN);
        if (line[0] == 'i') _ = printf("readyok\n");
        _ = fflush(null);
    }
}
