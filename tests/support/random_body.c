/* Random kernel bodies, from a grammar in which $ and a letter stands for any rule of that letter.
 */
#include "tests/support/random_body.h"

const body_binding body_bindings[BODY_BINDINGS] = {
    {"Q", true, PL_F64, 2, PL_READ},       {"S", true, PL_F32, 1, PL_READ},
    {"T", true, PL_I32, 1, PL_READ},       {"Z", true, PL_I64, 2, PL_READ},
    {"table", false, PL_F64, 16, PL_READ}, {"codes", false, PL_I32, 16, PL_READ},
    {"F", true, PL_F64, 3, PL_INC_ZERO},   {"G", true, PL_F32, 2, PL_INC},
    {"N", true, PL_I32, 2, PL_INC},        {"W", true, PL_I64, 1, PL_INC_ZERO},
    {"V", true, PL_F64, 4, PL_RW},         {"O", true, PL_I32, 2, PL_WRITE},
    {"Low", true, PL_F64, 1, PL_MIN},      {"High", true, PL_I32, 2, PL_MAX},
    {"E", false, PL_F64, 2, PL_INC_ZERO},  {"sums", false, PL_F32, 4, PL_INC},
    {"bins", false, PL_I64, 8, PL_INC},    {"count", false, PL_I32, 1, PL_INC_ZERO},
    {"least", false, PL_F32, 2, PL_MIN},   {"most", false, PL_I64, 4, PL_MAX}};

/* What a rule needs of its place. */
enum { MAIN = 1, HELPER = 2, PAIR = 4, PARTICLE = 8, SIDED = 16, LOOP = 32, RARE = 64 };

typedef struct {
    char letter;
    int needs;
    const char *text;
} rule;

/* R real, I integer, C condition, S statement, B loop body, O output; r, i, c and s are their
 * leaves. X is a real of size 2 at most, and x a real that float holds exactly. */
/* clang-format off */
static const rule rules[] = {
    {'x', 0, "0.5"}, {'x', 0, "(-1.25)"}, {'x', 0, "s"}, {'x', 0, "c"},
    {'x', 0, "(0.25 * (n % 5))"},
    {'x', 0, "steps[m & 3]"}, {'x', MAIN, "table[$i & 15]"},
    {'x', PAIR, "(Q.i[0] * Q.j[0])"}, {'x', PAIR, "(S.i[0] + S.j[0])"},
    {'x', PAIR, "fabs(Q.i[1] - Q.j[1])"}, {'x', SIDED, "Q.i[k & 1]"}, {'x', SIDED, "S.i[0]"},
    {'x', SIDED | PAIR, "Q.j[1]"}, {'x', SIDED | PAIR, "(Q.i[0] - Q.j[0])"},
    {'x', SIDED | PAIR, "table[4 * (T.i[0] & 3) + (T.j[0] & 3)]"},

    {'r', 0, "$x"}, {'r', 0, "$x"}, {'r', 0, "x"}, {'r', 0, "y"}, {'r', 0, "x"}, {'r', 0, "z"},
    {'r', 0, "0.37"}, {'r', 0, "a[$i & 3]"}, {'r', 0, "grid[k & 1][1]"},
    {'r', PAIR, "pair.r"}, {'r', PAIR, "pair.r2"}, {'r', PAIR, "(0.1 / pair.r2)"},
    {'r', PAIR, "(c * Q.i[0] * Q.j[0] / pair.r)"}, {'r', PAIR, "pow(0.3 / pair.r, 5)"},
    {'r', PAIR, "(0.03 / (pair.r2 * pair.r))"},
    {'r', PAIR | SIDED, "pair.dr[$i & 1]"}, {'r', PAIR | SIDED, "(P.i[2] - P.j[2])"},
    {'r', PAIR | SIDED, "(P.j[0] - P.i[0])"}, {'r', PAIR | SIDED | RARE, "sin(P.j[1])"},
    {'r', SIDED | RARE, "cos(P.i[0])"}, {'r', PARTICLE, "tanh(V.i[$i & 3])"},
    {'r', PARTICLE, "sin(F.i[1])"}, {'r', RARE, "(0.01 * (double)(w % 100))"},
    {'r', RARE, "(u * 0x1p-32)"}, {'r', RARE, "copysign(x, $x + 0.01)"},
    {'r', RARE, "atan2(y, 1 + x * x)"}, {'r', 0, "floor($x)"}, {'r', 0, "round($x)"},
    {'r', 0, "fmod($x, 0.75)"},

    {'R', 0, "($R + $R)"}, {'R', 0, "($R - $R)"}, {'R', 0, "($R * $r)"}, {'R', 0, "(-$R)"},
    {'R', 0, "($r * $r * $r)"}, {'R', 0, "($r + $R + $r)"}, {'R', 0, "($R / (1.5 + fabs($R)))"},
    {'R', 0, "($R / -3)"}, {'R', 0, "(1.5 * ($R - 0.5))"}, {'R', 0, "($C ? $R : $R)"},
    {'R', 0, "($C ? $R : 0)"}, {'R', 0, "($C * $R)"}, {'R', 0, "sqrt(1 + fabs($R))"},
    {'R', 0, "exp(-fabs($R))"}, {'R', 0, "log(2 + sin($R))"}, {'R', 0, "cos($R)"},
    {'R', 0, "erfc($R)"}, {'R', 0, "pow($X, 2)"}, {'R', 0, "pow(2.5 + $X, -1.5)"},
    {'R', 0, "pow(2.5 + $X, 0.7)"}, {'R', 0, "fmin($R, $R)"}, {'R', 0, "hypot($R, 1)"},
    {'R', 0, "(n % 4 ? $R / (n % 4) : 1)"}, {'R', MAIN, "helper($X, $r, $i)"},

    {'X', 0, "fmax(-2, fmin(2, 0.3 * $R))"}, {'X', 0, "sin(0.3 * $R)"},
    {'X', 0, "(0.5 * tanh($R))"},

    {'i', 0, "n"}, {'i', 0, "m"}, {'i', 0, "k"}, {'i', 0, "k"}, {'i', 0, "M"}, {'i', 0, "(-7)"},
    {'i', 0, "u"}, {'i', 0, "w"}, {'i', 0, "flag"}, {'i', 0, "list[n & 1]"},
    {'i', 0, "(int)(4 * $x)"},
    {'i', MAIN, "codes[m & 15]"}, {'i', PAIR, "(T.i[0] + T.j[0])"},
    {'i', PAIR, "(Z.i[0] ^ Z.j[0])"},
    {'i', PAIR, "(int)(4 * pair.r)"}, {'i', SIDED, "T.i[0]"}, {'i', SIDED, "Z.i[k & 1]"},
    {'i', SIDED | PAIR, "(T.i[0] - T.j[0])"}, {'i', SIDED | PAIR, "Z.j[1]"},
    {'i', PARTICLE, "O.i[n & 1]"}, {'i', PARTICLE, "N.i[0]"},

    {'I', 0, "($I + $I)"}, {'I', 0, "($I - $I)"}, {'I', 0, "($I * $i)"}, {'I', 0, "(-$I)"},
    {'I', 0, "(~$I)"}, {'I', 0, "($I / 3)"}, {'I', 0, "($I % -5)"}, {'I', 0, "($I ^ $I)"},
    {'I', 0, "($I | $i)"}, {'I', 0, "($I << ($i & 7))"}, {'I', 0, "($I >> ($i & 15))"},
    {'I', 0, "(n % 3 ? $I % 1000 / (n % 3) : 7)"}, {'I', 0, "($I % (1 + ($i & 7)))"},
    {'I', 0, "(unsigned)$I"}, {'I', 0, "(int)$I"}, {'I', 0, "(int64_t)$I"},
    {'I', 0, "(uint64_t)$I"},
    {'I', 0, "($I * 2654435761u)"}, {'I', 0, "($I + 5000000000)"}, {'I', 0, "abs((int)($I % 99))"},
    {'I', 0, "($C ? $I : $I)"}, {'I', 0, "$C"},

    {'c', 0, "($i < $i)"}, {'c', 0, "(($i & 3) == 1)"}, {'c', 0, "($i % 3 != 0)"},
    {'c', 0, "($x > $x)"}, {'c', 0, "($x <= 0.25)"}, {'c', 0, "flag"},
    {'c', PAIR, "(pair.r < 1.25)"}, {'c', PAIR, "(pair.r2 >= 1)"}, {'c', PAIR, "(0.75 < pair.r)"},
    {'c', PAIR, "(pair.r2 < 9)"}, {'c', PAIR, "(pair.r2 > 0)"}, {'c', PAIR, "(T.i[0] == T.j[0])"},
    {'c', PAIR | SIDED, "(pair.dr[1] > 0.3)"}, {'c', PAIR | SIDED, "(P.i[0] - P.j[0] < 0.3)"},

    {'C', 0, "$c"}, {'C', 0, "$c"}, {'C', 0, "($C && $C)"}, {'C', 0, "($C || $C)"},
    {'C', 0, "(!$C)"}, {'C', 0, "($I >= $I)"}, {'C', 0, "(m % 3 != 0 && 7 / (m % 3) > 3)"},
    {'C', 0, "(n < 0 || n > 3 || steps[n] > 0)"},

    {'s', 0, "x = $X;"}, {'s', 0, "y = $X;"}, {'s', 0, "z = 0.5 * z + 0.5 * $X;"},
    {'s', 0, "a[$i & 3] = $X;"}, {'s', 0, "grid[$i & 1][$i & 1] = $X;"}, {'s', 0, "n += $I;"},
    {'s', 0, "m = $I;"}, {'s', 0, "u ^= $I;"}, {'s', 0, "w -= $I;"}, {'s', 0, "flag = $C;"},
    {'s', 0, "list[$i & 1]++;"}, {'s', 0, "$c && (n = m--);"},
    {'s', 0, "{ const double old = x; x = y; y = old; }"},
    {'s', LOOP, "if ($C) break;"}, {'s', LOOP, "if ($C) continue;"},
    {'s', LOOP, "if ($c) { $s break; }"}, {'s', LOOP, "if ($c) { $s continue; }"},
    {'s', MAIN, "if ($c && $c) { $O return; }"}, {'s', HELPER, "if ($C) return $X;"},
    {'s', HELPER, "if ($c) return $X;"}, {'s', MAIN, "$O"}, {'s', MAIN, "$O"}, {'s', MAIN, "$O"},
    {'s', MAIN, "$O"}, {'s', MAIN, "$O"}, {'s', MAIN, "$O"},

    {'O', 0, "F.i[$i & 1] += $R;"}, {'O', 0, "F.i[2] -= $R;"}, {'O', 0, "G.i[1] += $R;"},
    {'O', PAIR, "{ const double f = $R; for (int d = 0; d < M; d++) F.i[d] += f * pair.dr[d]; }"},
    {'O', 0, "N.i[$i & 1] += $I;"}, {'O', 0, "N.i[0]++;"}, {'O', 0, "W.i[0] -= $I;"},
    {'O', 0, "V.i[3] += $R;"}, {'O', 0, "O.i[1] += $i;"}, {'O', PARTICLE, "V.i[$i & 3] = $X;"},
    {'O', PARTICLE, "V.i[0] *= 0.5;"}, {'O', PARTICLE, "O.i[$i & 1] = $I;"},
    {'O', 0, "Low.i[0] = fmin(Low.i[0], $R);"},
    {'O', 0, "High.i[k & 1] = fmax((int)$I, High.i[k & 1]);"}, {'O', 0, "E[0] += 0.5 * $R;"},
    {'O', 0, "E[$i & 1] -= $R;"}, {'O', 0, "sums[$i & 3] += $R;"}, {'O', 0, "sums[0] += $r;"},
    {'O', 0, "bins[$I & 7] += $i;"}, {'O', PAIR, "bins[(int)(4 * pair.r)]++;"},
    {'O', 0, "count[0] += $C;"}, {'O', 0, "least[1] = fmin(least[1], $R);"},
    {'O', 0, "least[n & 1] = fmin($R, least[n & 1]);"},
    {'O', 0, "most[m & 3] = fmax(most[m & 3], (int)$I);"},

    {'S', 0, "$s"}, {'S', 0, "$s $s"}, {'S', 0, "if ($C) { $S $s }"},
    {'S', 0, "if ($C) { $S } else { $S }"},
    {'S', 0, "if ($c) { $s } else if ($C) { $S } else { $s }"},
    {'S', 0, "for (int k = 0; k < 2; k++) { $B }"},
    {'S', 0, "for (int k = 0, end = $I & 3; k < end; ++k) { $B }"},
    {'S', 0, "{ int k = 0; while (k++ < 3 && $C) { $B } m += k; }"},
    {'S', 0, "{ int k = n & 3; do { $B } while (--k > 0); }"},
    {'S', RARE, "for (int k = 0;; k++) { if (k > (m & 1)) break; $B }"},

    {'B', 0, "$S $s"}, {'B', 0, "$s $S"},
};
/* clang-format on */

enum { DEPTH = 2 };

typedef struct {
    random_source *random;
    FILE *text;
} writer;

static const rule *choose(writer *w, char letter, int place)
{
    for (;;) {
        const rule *r = &rules[random_below(w->random, COUNT(rules))];
        if (r->letter == letter && !(r->needs & ~(place | RARE)) &&
            (!(r->needs & RARE) || !random_below(w->random, 6)))
            return r;
    }
}

/* The depths say how many more times statements, and expressions, may nest. */
static void expand(writer *w, const char *text, int place, int statements, int expressions)
{
    for (; *text; text++) {
        if (*text != '$') {
            fputc(*text, w->text);
            continue;
        }
        char letter = *++text;
        const bool is_statement = letter == 'S', is_expression = strchr("RIC", letter) != NULL;
        if ((is_statement && !statements) || (is_expression && !expressions))
            letter = (char)(letter - 'A' + 'a');
        const int inner = letter == 'B' ? place | LOOP : place;
        expand(w, choose(w, letter, inner)->text, inner, statements - (letter == 'S'),
               expressions - (is_expression && expressions));
    }
}

#define LOCALS                                                                                     \
    "int k = 1, m = 3 * n + 1, list[2] = {n, 5};\n"                                                \
    "unsigned u = n * 40503u;\n"                                                                   \
    "int64_t w = n * 3000000001;\n"                                                                \
    "bool flag = n & 2;\n"                                                                         \
    "double z = 0.5 * y, a[4] = {x, y, -1}, grid[2][2] = {{x, 1}, {0.5, y}};\n"

char *random_body(random_source *random, body_kind kind)
{
    static const int places[] = {[BODY_PARTICLE] = MAIN | PARTICLE | SIDED,
                                 [BODY_SYMMETRIC] = MAIN | PAIR,
                                 [BODY_ASYMMETRIC] = MAIN | PAIR | SIDED};
    static const char *const openings[] = {
        [BODY_PARTICLE] = "double x = Q.i[0], y = S.i[0];\nint n = T.i[0];\n",
        [BODY_SYMMETRIC] = "double x = pair.r, y = Q.i[0] * Q.j[0];\nint n = T.i[0] + T.j[0];\n",
        [BODY_ASYMMETRIC] = "double x = pair.dr[0], y = Q.j[0];\nint n = T.i[0] - 2 * T.j[0];\n"};
    char *body = NULL;
    size_t length;
    writer w = {random, open_memstream(&body, &length)};
    assert_non_null(w.text);
    expand(&w,
           "static const double steps[] = {0.5, -0.25, 1, 0};\n"
           "static double helper(double x, double y, int n)\n{\n" LOCALS
           "$S\nif ($c) return $X;\n$s\nreturn $X;\n}\n",
           HELPER, 1, 1);
    fputs(openings[kind], w.text);
    expand(&w,
           LOCALS "$S\n$O\n$S\n$O\n$S\n$O\n"
                  "G.i[0] += x + y - z + a[n & 3] + grid[1][m & 1] + helper(y, x, m);\n"
                  "W.i[0] += w + u + n + m + list[0] - list[1] + flag;\n",
           places[kind], DEPTH, DEPTH);
    assert_int_equal(fclose(w.text), 0);
    return body;
}
