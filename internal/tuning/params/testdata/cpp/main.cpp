#include <cstdio>

#include "weights.h"

namespace {

#define S(mid, end) make_score(mid, end)
constexpr Score Passed[][2] = {{}, {S(-62,-81), S(  3,  8)}};
#undef S

constexpr Value Lazy = Value(1400);
constexpr Score Sum = Passed[1][0] + Passed[1][1];
constexpr int FromFunction = mobility(3);
constexpr auto Generated = [] {
    std::array<int, 2> table{};
    for (int i = 0; i < 2; i++) table[i] = i + eval::weights::DEDUCED[i];
    return table;
}();
constexpr int Size = int(std::size(Passed));
const char *const Text = R"x(const int RAW = 1; ")x";
int scratch[Size];

static_assert(Lazy > 0 &&
              Size == 2);

struct Real : Evaluator {
    int pure() const override { return field + MEMBER[0] + 2 * MEMBER[1] + 3 * OLD_STYLE + 5 * IN_CLASS; }
};

template <int Side = 0>
int local() {
    constexpr int Up = Side ? 8 : -8;
    constexpr int Bonus = 31;
    constexpr int Doubled = Bonus * 2;
    if constexpr (Lazy > 0) return [] { return Doubled; }() + Up;
    return 0;
}

} // namespace

const int SHARED[2] = {41, 42};

int main() {
    using namespace eval::weights;
    int all[] = {
        Sum, Passed[1][1], Lazy, FromFunction, Generated[0], Generated[1], MOBILITY[1], CALLED.mid, CALLED.end, BRACED.mid, BRACED.end,
        precomputed, PawnValue, Limit, Real().pure(), local(), Text[0] + scratch[0],
    };
    for (int n : all) std::printf("%d\n", n);
}
