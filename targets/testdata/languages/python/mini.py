"""LAST_RANK = 3 and the like are no constants in a string."""
import sys

MATERIAL = (100, 250, 330, 500, 900, 0, -100, -250, -330, -500, -900, 0)
PAWN_RANKS = [0] * 8
TEMPO = 0.1
LAST_RANK = 7
MARGIN = 50


def evaluate(board, side, *rest):
    score = 0
    for row, text in enumerate(board.split("/")):
        rank = LAST_RANK - row
        score += PAWN_RANKS[rank] * text.count("P") - PAWN_RANKS[row] * text.count("p")
        score += sum(MATERIAL["PNBRQKpnbrqk".index(c)] for c in text if c.isalpha())
    return int(TEMPO * 100) + (score if side == "w" else -score)


for line in sys.stdin:
    command, *words = line.split()
    if command == "position":
        fen = words[1:]
    elif command == "eval":
        print("eval", evaluate(*fen))
    elif command == "uci":
        print("id name mini", MARGIN, "\nuciok", flush=True)
    elif command == "isready":
        print("readyok", flush=True)
    elif command == "quit":
        break
