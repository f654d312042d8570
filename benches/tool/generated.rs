//! Inputs of any size.

use itertools::Itertools;

/// Statements share arrays, so each depends on several others.
const STATEMENTS_PER_ARRAY: usize = 5;
const LOOPS: &str = "  for (int i = 1; i < n - 1; i++)\n    for (int j = 1; j < n - 1; j++)\n";

/// A region whose statements share two loops, as in an unrolled physics kernel.
pub fn one_nest(statements: usize) -> String {
    let body = (0..statements).map(statement).join("");
    function(statements, &format!("{LOOPS}    {{\n{body}    }}\n"))
}

/// A region whose statements have two loops each, as in a pipeline.
pub fn row_of_nests(statements: usize) -> String {
    let nests = (0..statements).map(|number| format!("{LOOPS}{}", statement(number)));
    function(statements, &nests.format("").to_string())
}

/// About this many lines of other declarations and functions, and then a region of one statement.
pub fn long_file(lines: usize) -> String {
    let filler = |number: usize| {
        format!(
            "#define LIMIT_{number} {number}
typedef struct {{ int count; double *values; }} list_{number};
double sum_{number}(const list_{number} *list) {{
  double sum = 0;
  for (int i = 0; i < list->count && i < LIMIT_{number}; i++)
    sum += sqrt(list->values[i]);
  return sum;
}}
"
        )
    };
    let others = (0..lines / filler(0).lines().count()).map(filler).join("");
    format!("#include <math.h>\n{others}{}", one_nest(1))
}

fn statement(number: usize) -> String {
    let (from, to) = (number / STATEMENTS_PER_ARRAY, number / STATEMENTS_PER_ARRAY + 1);
    format!("      A{to}[i][j] += {number}.5 * (A{from}[i - 1][j] + A{from}[i][j + 1]);\n")
}

fn function(statements: usize, region: &str) -> String {
    let arrays = (0..=statements.div_ceil(STATEMENTS_PER_ARRAY)).map(|at| format!("A{at}[n][n]"));
    format!(
        "void generated(int n, double {}) {{\n#pragma scop\n{region}#pragma endscop\n}}\n",
        arrays.format(", double ")
    )
}
