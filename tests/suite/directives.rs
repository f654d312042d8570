//! Directives in the source: the programs in `tests/directives`, orders of execution, and refusals.

use std::fs;
use std::path::Path;
use std::rc::Rc;

use assert_cmd::Command;
use itertools::Itertools;
use tilewright::analysis::Points;
use tilewright::frontend;
use tilewright::ir::Point;
use tilewright::machine::Machine;
use tilewright::recipe::{Fixed, Setup, apply_directives};
use tilewright::toolchain::Toolchain;
use tilewright::transform::{Draft, Settings};

use crate::support::*;

const ROW: &str = "for (int i = 1; i < 8; i++) x[i] = 0;";
const GRID: &str = "for (int i = 1; i < 4; i++) for (int j = 5; j > 0; j -= 2) A[i][j] = 0;";
const CUBE: &str = "for (int i = 0; i < 2; i++) for (int j = 0; j < 2; j++) for (int k = 0; k < 2; k++) A[i][2 * j + k] = 0;";
const TAGGED_ROW: &str = "#hslot loop(L)\nfor (int i = 1; i < 8; i++) x[i] = 0;";
const TAGGED_GRID: &str = "#hslot loop(L)\nfor (int i = 1; i < 5; i++)
    #hslot loop(M)\nfor (int j = 1; j < 3; j++) A[i][j] = 0;";
const TAGGED_PAIR: &str = "#hslot loop(L1)\nfor (int i = 1; i < 5; i++) x[i] = 0;
    y[9] = 1;
    #hslot loop(L2)\nfor (int j = 7; j < 9; j++) y[j] = 0;";
const SWEEP: &str =
    "for (int i = 1; i < n; i++) for (int j = 1; j < n; j++) A[i][j] = A[i - 1][j + 1];";

/// Directives, a nest, and the counters of its instances in the new order.
const ORDERS: &[(&str, &str, &str)] = &[
    ("#unroll 2\n#reverse", ROW, "7 6 5 4 3 2 1"),
    ("#reverse\n#unroll 2", ROW, "7 5 6 3 4 1 2"),
    ("#omp reverse\n#omp tile sizes(3)", ROW, "7 4 5 6 1 2 3"),
    ("#omp tile sizes(2, 2)", GRID, "15 13 25 23 11 21 35 33 31"),
    ("#omp interchange permutation(2, 3, 1)", CUBE, "000 100 001 101 010 110 011 111"),
    (
        "#clang loop(i, j, k) interchange permutation(k, i, j)",
        CUBE,
        "000 010 100 110 001 011 101 111",
    ),
    ("#clang loop reverse\n#clang loop interchange", CUBE, "010 011 110 111 000 001 100 101"),
    (
        "#clang loop(u) reverse\n#clang loop unrolling factor(3) unrolled_id(u)",
        ROW,
        "7 4 5 6 1 2 3",
    ),
    (
        "#hslot split(L, round(4), L1, L2), nest(L1, interleave(J, 2), LN)",
        TAGGED_ROW,
        "1 3 2 4 5 6 7",
    ),
    ("#hslot split(L, evenodd, L1, L2)", TAGGED_ROW, "1 3 5 7 2 4 6"),
    ("#hslot split(L, middle, L1, L2), fuse([L1, L2], different, L1)", TAGGED_ROW, "1 4 2 5 3 6 7"),
    ("#hslot fuse([L1, L2], different, L2, LF, [R1, R2])", TAGGED_PAIR, "- 1 7 2 8 3 4"),
    ("#hslot peel(L1, first(2)), fuse([L1, L2], same, L1)", TAGGED_PAIR, "1 2 3 7 4 8 -"),
    (
        "#hslot unroll(L, 2), fuse([M_UNROLL0, M_UNROLL1], same, M_UNROLL0)",
        TAGGED_GRID,
        "11 21 12 22 31 41 32 42",
    ),
    (
        "#hslot peel(L, first(1), last(2)), interch(L, M), nest(M_PRE0, interleave(J, 2), P), unroll(M_PST1, 2)",
        TAGGED_GRID,
        "11 12 21 22 31 32 41 42",
    ),
    (
        "#hslot fork(L, multiple(3), T, E), swpnest(E, M_ELSE)",
        TAGGED_GRID,
        "11 21 31 41 12 22 32 42",
    ),
    ("#hslot collapse(L, M, C), split(C, evenodd, C1, C2)", TAGGED_GRID, "11 21 31 41 12 22 32 42"),
];

/// Directives whose first is at fault, a nest, and what the message says.
const REFUSALS: &[(&str, &str, &str)] = &[
    ("#omp interchange", SWEEP, "interchange would change the result"),
    ("#omp parallel for\n#omp unroll partial(2)", SWEEP, "threads of i could run them at once"),
    ("#clang loop unrollingandjam factor(2)", SWEEP, "unrollingandjam would change the result"),
    ("#omp tile sizes(2, 2)", ROW, "needs 2 nested loops with affine bounds, and there are 1"),
    ("#omp tile sizes(0)", ROW, "the tile size must be from 1"),
    ("#omp tile sizes(n)", SWEEP, "`n` is not a constant integer"),
    ("#omp tile sizes(4", ROW, "the `(` after `sizes` is not closed"),
    ("#omp tile", ROW, "tile needs its sizes"),
    ("#omp unroll full", SWEEP, "needs a constant number of iterations"),
    ("#omp interchange permutation(1, 1)", GRID, "must list each of the 2 loops once"),
    ("#omp reverse", "x[0] = 1;", "this directive stands on no loop"),
    ("#omp reverse", "for (int i = 0; i < n; i++) x[i] = rand();", "cannot call `rand`"),
    ("#omp reverse", "for (int i = 0; x[i] > 1; i++) x[i] = 0;", "it is not affine"),
    (
        "#clang loop tiles sizes(4)",
        ROW,
        "there is no transformation `tiles`; the transformations are",
    ),
    ("#clang loop tile sizes(4) floor(a)", ROW, "tile has no clause `floor`; the clauses are"),
    (
        "#clang loop(a) reverse\n#clang loop id(b)",
        ROW,
        "there is no loop `a`; the tags in this nest are b",
    ),
    ("#clang loop pack array(B)", ROW, "there is no array \"B\" here"),
    ("#clang transform fuse", ROW, "fuse needs a second loop"),
    ("#hslot unroll(L, 2), unroll(LX, 3)", TAGGED_ROW, "there is no loop `lx`"),
    ("#hslot collapse(L, M, C), unroll(M, 2)", TAGGED_GRID, "`m` was used up by collapse(l, m, c)"),
    ("#hslot fork(L, 4)", TAGGED_ROW, "a call is fork(L, multiple(4), LTHEN, LELSE)"),
    ("#hslot gpurr(L)", TAGGED_ROW, "there is no clause `gpurr`"),
    ("#hslot nest(L, simple(J, 1, 4), N)", TAGGED_ROW, "so it needs --unchecked"),
    (
        "#hslot loop(L), collapse(L, M, C), unroll(C, 2)",
        "for (int i = 0; i < n; i++)\n#hslot loop(M)\nfor (int j = 0; j < n; j++) A[i][j] = 0;",
        "counts up to a product of sizes",
    ),
];

/// A function whose third line is the first directive.
fn function(directives: &str, nest: &str) -> String {
    let body = format!("{directives}\n{nest}").replace('#', "#pragma ");
    format!(
        "int rand(void);\nvoid kernel(int n, double A[9][9], double *x, double *y) {{\n{body}\n}}\n"
    )
}

/// The counters of each instance, in the order of the schedule.
fn order(draft: &Draft) -> String {
    let schedule = draft.schedule();
    let instances = schedule.leaves.iter().enumerate().flat_map(|(at, leaf)| {
        let points = Points::new(&leaf.domain, leaf.depth(), &Point::default()).unwrap();
        points.list(10_000).unwrap().into_iter().map(move |levels| (at, levels))
    });
    let sorted = instances.sorted_by(|(a, here), (b, there)| {
        let shared = schedule.shared(*a, *b);
        (&here[..shared], a).cmp(&(&there[..shared], b))
    });
    let counters = |(at, levels): (usize, Vec<i64>)| {
        let point = Point { levels, ..Point::default() };
        format!(
            "{:-<1}",
            schedule.leaves[at].counters.iter().map(|it| it.evaluate(&point)).join("")
        )
    };
    sorted.map(counters).join(" ")
}

#[test]
fn instances_run_in_the_order_that_the_directives_define() {
    check_each(ORDERS.into(), |(directives, nest, expected)| {
        let scratch = Scratch::new();
        let source = scratch.write("kernel.c", function(directives, nest));
        let region =
            frontend::read(&source, &Toolchain::default(), None).unwrap().regions.remove(0);
        let settings = Settings { vector_bytes: 32, reassociate: false };
        let drafts = vec![Draft::new(Rc::new(region.unwrap()), settings)];
        let setup =
            Setup { drafts, machine: Machine::detect(), fixed: Fixed::new(), refused: Vec::new() };
        let actual =
            apply_directives(&setup, false).map_or_else(|it| it.to_string(), |it| order(&it[0]));
        if actual == expected { Ok(()) } else { Err(format!("{directives}\n{actual}")) }
    });
}

#[test]
fn a_refusal_gives_its_reason_at_the_directive() {
    check_each(REFUSALS.into(), |(directives, nest, reason)| {
        let scratch = Scratch::new();
        scratch.write("kernel.c", function(directives, nest));
        let run = scratch.tilewright("apply kernel.c").output().unwrap();
        let message = text(&run.stderr);
        let is_told = message.contains(reason) && message.contains("--> kernel.c:3:");
        let is_refused = run.status.code() == Some(1) && run.stdout.is_empty();
        if is_told && is_refused { Ok(()) } else { Err(format!("{directives}\n{message}")) }
    });
}

#[test]
fn each_c_program_keeps_its_result_and_loses_its_directives() {
    let sources = files(&repository("tests/directives"), "c");
    check_each(sources.into_iter().zip(["clang", "gcc"]).collect(), |(source, compiler)| {
        let scratch = Scratch::new();
        let mut apply = scratch.tilewright(&format!("apply --cc {compiler} -o output.c"));
        succeed(
            "apply",
            apply.arg(&source).args(["--", "-fopenmp", "-I"]).arg(repository("tests/cases")),
        )?;
        let output = scratch.path("output.c");
        for compiler in ["gcc", "clang"] {
            let mut check = Command::new(compiler);
            check
                .args(["-fsyntax-only", "-Wall", "-Wextra", "-Werror", "-I"])
                .arg(repository("tests/cases"));
            succeed(compiler, check.arg(&output))?;
        }
        // A nest that is left to the original would stop the program.
        let entering = fs::read_to_string(&output).unwrap().replace("return 0;", "abort();");
        let expected = build_and_run(&source, "-O0 -fno-openmp")?.stdout;
        let is_same =
            build_and_run(&scratch.write("entering.c", entering), "-O0")?.stdout == expected;
        is_same.then_some(()).ok_or(format!("wrong result from {}", source.display()))
    });
}

/// What a Fortran program prints, built with these flags.
fn printed_by(source: &Path, flags: &str) -> Verdict<Vec<u8>> {
    let scratch = Scratch::new();
    let mut build = Command::new("gfortran");
    build.args(["-fcheck=bounds", "-ffp-contract=off", "-I"]).arg(repository("tests/directives"));
    build.args(flags.split_whitespace()).arg(source).arg("-o").arg(scratch.path("program"));
    succeed("gfortran", &mut build)?;
    let mut run = Command::new(scratch.path("program"));
    Ok(succeed("running", run.env("OMP_NUM_THREADS", "3").env("OMP_WAIT_POLICY", "passive"))?
        .stdout)
}

#[test]
fn each_fortran_program_keeps_its_result_and_loses_its_directives() {
    let folder = repository("tests/directives");
    check_each([files(&folder, "f90"), files(&folder, "f")].concat(), |source| {
        let (scratch, name) = (Scratch::new(), source.file_name().unwrap().to_str().unwrap());
        let mut apply = scratch.tilewright(&format!("apply -o {name}"));
        succeed(name, apply.arg(&source).args(["--", "-fopenmp"]))?;
        let output = fs::read_to_string(scratch.path(name)).unwrap().to_lowercase();
        // HSLOT's continuation lines need no sentinel, and are then no Fortran.
        let plain = fs::read_to_string(&source).unwrap().replace("&\n ", "&\n!");
        let expected = printed_by(&scratch.write(&format!("plain_{name}"), plain), "")?;
        // A nest that is left to the original would stop the program.
        let entering = output
            .replace("if (.not. tw_done) then\n", "if (.not. tw_done) then\n      error stop\n");
        let is_same = printed_by(&scratch.write(name, &entering), "-fopenmp")? == expected;
        (is_same && entering != output && !output.contains("$hslot"))
            .then_some(())
            .ok_or(format!("wrong output from {name}"))
    });
}

#[test]
fn nest_repeats_a_loop_on_the_users_word() {
    let halving = "for (int i = 0; i < n; i++) x[i] = x[i] / 2 + 1;";
    let models = "#hslot loop(L1)\nfor (int j = 1; j < n / 2; j++) y[j] = 0;
    #hslot loop(L2)\nfor (int q = 0; q < 5; q += 2) A[0][q] = 0;";
    let ways = [
        ("simple(J, 1, M, 2)", "for (int j = 1; j <= 6; j += 2)"),
        ("pick([L1, L2])", "for (int j = 1; j < n / 2; j++) for (int q = 0; q < 3; q++)"),
    ];
    check_each(ways.into(), |(way, around)| {
        let scratch = Scratch::new();
        let program = |head: &str| {
            program_around(&format!("{head}\n{halving}\n{models}\n").replace('#', "#pragma "))
        };
        scratch.write(
            "before.c",
            program(&format!("#hslot loop(M), nest(M, {way}, LNEW), unroll(LNEW, 2)")),
        );
        let mut apply = scratch.tilewright("apply before.c --unchecked --set M=6 -o after.c -- -I");
        succeed(way, apply.arg(repository("tests/cases")))?;
        same_results(
            &scratch.write("expected.c", program(around)),
            &[scratch.path("after.c")],
            "-O0",
        )
    });
}
