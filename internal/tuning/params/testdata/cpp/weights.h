#ifndef WEIGHTS_H
#define WEIGHTS_H

#include <array>
#include <cstdint>

#define OPERATORS(T) constexpr T operator+(T a, T b) { return T(int(a) + int(b)); }

enum Score : int { NO_SCORE };
OPERATORS(Score)
enum Value : int { PawnValue = 128, Limit = PawnValue * 10 };

constexpr Score make_score(int mid, int end) { return Score(int(unsigned(end) << 16) + mid); }

struct Pair {
    constexpr Pair(int m, int e) : mid{m}, end{e} {}
    int mid, end;
};

namespace eval::weights {
using Small = std::int16_t;
inline constexpr std::array<Small, 2> MOBILITY{-1'000, 12};
constexpr auto DEDUCED = std::array<int, 2>{{13, 14}};
constexpr Pair CALLED(15, 16), BRACED{17, 18};
} // namespace eval::weights

class Evaluator {
public:
    static constexpr int MEMBER[2] = {21, 22};
    static const int OLD_STYLE = 23;
    enum { IN_CLASS = 24 };
    int field = 25;
    virtual int pure() const = 0;
    virtual ~Evaluator() = default;
};

constexpr int mobility(int n) { return eval::weights::MOBILITY[0] * n; }

extern const int SHARED[2];
extern int precomputed;

#endif
