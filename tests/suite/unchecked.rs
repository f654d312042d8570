//! Steps that change the result on the user's word, against nests that spell the change out.

use crate::support::*;

/// A nest, a recipe, and the nest that they come to.
const CHANGES: [(&str, &str, &str); 5] = [
    (
        "for (int i = 0; i < n; i++) y[i] += x[i];",
        r#"replace_statement(0, "y[i] -= 1.5 * x[n - i];")"#,
        "for (int i = 0; i < n; i++) y[i] -= 1.5 * x[n - i];",
    ),
    (
        "for (int i = 0; i < n; i++) for (int j = 0; j < 20; j++) B[i][j] = A[j][i];",
        r#"relayout(0, "A", [2, 1], "20"); vectorize(0, "j")"#,
        "for (int i = 0; i < n; i++) for (int j = 0; j < 20; j++) B[i][j] = ((double *)A)[20 * i + j];",
    ),
    (
        "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) { double t = A[i][j]; y[i] = t - y[i] / 2; }",
        r#"repeat(region(), "j", "r", "0 <= r < n / 2"); permute(region(), ["r", "i"])"#,
        "for (int i = 0; i < n; i++) for (int r = 0; r < n / 2; r++) for (int j = 0; j < n; j++) y[i] = A[i][j] - y[i] / 2;",
    ),
    (
        "for (int i = n - 1; i >= 0; i--) x[i] = x[i + 1] / 3 + x[i];",
        r#"unroll(0, "i", 2); repeat(0, "i", "r", "1 <= r <= 5 && r % 2 == 1")"#,
        "for (int r = 0; r < 3; r++) for (int i = n - 1; i >= 0; i--) x[i] = x[i + 1] / 3 + x[i];",
    ),
    // A Hilbert curve visits each cell once, steps only to neighbours, and ends in the next corner.
    (
        "x[0] = x[1] = y[0] = 0;
         for (int i = 0; i < 32; i++) for (int j = 0; j < 32; j++) { walk: {
           y[0] = (i - x[0]) * (i - x[0]) + (j - x[1]) * (j - x[1]) + y[0] * 1;
           x[0] = i, x[1] = j, B[i][j] *= 2;
         } }",
        r#"for name in ["i", "j"] { for array in ["x", "y"] { ignore_dependences("walk", name, array); } }
           hilbert("walk", "i", 32)"#,
        "x[0] = 31, x[1] = 0, y[0] = 1023;
         for (int i = 0; i < 32; i++) for (int j = 0; j < 32; j++) B[i][j] *= 2;",
    ),
];

#[test]
fn each_gives_what_the_nest_written_that_way_gives() {
    check_each(CHANGES.into(), |(nest, recipe, changed)| {
        let scratch = Scratch::new();
        scratch.write("before.c", program_around(&format!("{nest}\n")));
        scratch.write("change.rhai", format!("unchecked(|| {{ {recipe} }})"));
        let mut apply = scratch.tilewright("apply before.c --recipe change.rhai -o after.c -- -I");
        succeed(recipe, apply.arg(repository("tests/cases")))?;
        let expected = scratch.write("expected.c", program_around(&format!("{changed}\n")));
        same_results(&expected, &[scratch.path("after.c")], "-O0").map_err(|it| it + ": " + recipe)
    });
}
