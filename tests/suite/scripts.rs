//! CHiLL's and Loopy's scripts. Those in `tests/scripts` are cases like those in `tests/cases`, and
//! `imports: TEXT` gives a part of what `import` prints for one.

use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use fastrand::Rng;
use itertools::Itertools;
use tilewright::frontend;
use tilewright::machine::Machine;
use tilewright::recipe::{Fixed, Question, Recipe, Setup};
use tilewright::toolchain::Toolchain;
use tilewright::transform::{Draft, Settings};

use crate::cases::Case;
use crate::support::*;

/// A script for `nests.c` after its `procedure` line, and what is said of the script's last line.
const CHILL_REFUSALS: &[(&str, &str)] = &[
    (
        "loop(0)\ncompact(0, 2, 'b', 0, 'a')",
        "`compact` cannot be imported: it is one of CHiLL's commands for sparse",
    ),
    (
        "cudaize(0, 'k', {}, [], [])",
        "`cudaize` cannot be imported: it is one of CHiLL's commands for CUDA",
    ),
    ("stencil_temp(0)", "it regroups floating-point sums"),
    ("loop(0)\nfor size in [1, 2]:", "`for` is Python's control flow"),
    ("x = 1 if y else 2", "`if` is Python's control flow"),
    ("import os", "a script cannot import `os`"),
    (
        "tyle(0, 1, 2)",
        "there is no command `tyle`; the commands are source, procedure, loop, original",
    ),
    ("tile 0 1 2", "this is neither a command"),
    ("tile(0, 1, 2", "a bracket here is not closed"),
    ("known('n > 0)", "this quote is not closed"),
    ("x = [[[[[[[[[[[[[1]]]]]]]]]]]]]", "brackets may nest at most 12 deep"),
    ("procedure('main')", "a script is for one procedure"),
    ("loop(1, 0)", "1 to 0 names none"),
    ("loop(0, 2)\nloop(2)", "loop 2 has been chosen before"),
    ("loop(0)\nx = 1 / 0", "1 / 0 has no value"),
    ("loop(0)\nx = range(5000)", "a value may hold at most 1000"),
    ("loop(0)\nx = len([1])", "len([1]) has no value; the functions are"),
    ("loop(0)\ntile(0, 1, TJ)", "as argument 3, not \"TJ\"; a call is tile(statement, level"),
    ("loop(0)\ntile(0, 1, 4, 2)", "an outer level that is not inside the tiled loop"),
    ("loop(0)\ntile(0, 1, 4, 1, 2)", "strided or counted"),
    ("loop(0)\ntile(0, 4, 4)", "there is no level 4; the levels are 1, 2, 3"),
    ("loop(2)\nreverse([1], 1)", "there is no statement 1; they count from 0, there are 1 so far"),
    ("loop(0)\npermute([1, 3])", "must list levels that follow one another"),
    ("loop(0)\nnonsingular([[1]])", "a row and a column for each of the 3 levels"),
    ("loop(4)\nnonsingular([[1, 1], [1, 1]])", "the map is not one to one"),
    ("loop(0)\nunroll(1, 3, 0)", "cannot be unrolled in full"),
    ("loop(0)\npeel(1, 3, 65)", "takes at most 64 iterations"),
    ("loop(0)\nknown(size > 0)", "there is no loop or size \"size\" here"),
    ("loop(0)\ndatacopy(1, 3, 'D')", "there is no array D in this loop; the arrays are C, A, B"),
    ("loop(0)\ndatacopy([(1, [4])], 3)", "statement 1 has no reference 4"),
    ("loop(0)\ndatacopy([(1, [2, 3])], 3)", "references that are all to one array"),
    ("loop(0)\ndatacopy(1, 3, 'A', False, 2)", "a fastest dimension from 0 to 1"),
    (
        "loop(0)\ndatacopy(1, 3, 'C')\ntile(3, 1, 2)",
        "statement 3 stores a copy back, so it cannot be transformed",
    ),
    ("loop(6)\nsplit(0, 1, L1 > 9)\nreverse([0], 1)", "statement 0 never runs"),
    ("loop(4)\nshift([0], 1, 1)\nreverse([0], 2)", "reverse would change the result"),
    ("loop(1)\nfuse([0, 1], 2)", "fuse would change the result"),
    ("loop(1)\ndistribute([0, 1], 1)", "distribute would change the result"),
    ("loop(4)\nomp_for(0, 1)", "omp_for would change the result"),
];

/// The same for `labelled.c`.
const LOOPY_REFUSALS: &[(&str, &str)] = &[
    (
        "realign(Clear, Add, 0)\nmerge(Clear, Add)",
        "Loopy has no operation `merge`; the operations are realign, affine, isplit, lift",
    ),
    ("affine(Add, { [i, j] -> [j, i]", "affine is written on one line, as in"),
    ("isplit(Add, {[i] : i < 2}, 1)", "as in (Low, High) = isplit("),
    (
        "realign(Clear, Add, 0)\naffine(Sum, {[i] -> [i]})",
        "there is no statement \"Sum\" here; the choices are \"Clear\"",
    ),
    ("affine(Add, {[i, j] -> [i, 0]})", "the map is not one to one"),
    (
        "realign(Clear, Add, 0)\naffine(Add, {[i, j, k] -> [i, j, -k]})",
        "affine would change the result",
    ),
    ("(Late, Early) = isplit(Add, {[i, j, k] : k > 2}, 2)", "isplit would change the result"),
    ("Whole = lift(Add, 4)", "there is no loop 4 here"),
];

fn scripts() -> Vec<PathBuf> {
    ["py", "script", "t"].iter().flat_map(|it| files(&repository("tests/scripts"), it)).collect()
}

/// A folder with the programs in it, and a script.
fn beside_programs(name: &str, script: &str) -> Scratch {
    let scratch = Scratch::new();
    for path in
        [files(&repository("tests/cases"), "h"), files(&repository("tests/scripts"), "c")].concat()
    {
        scratch.write(path.file_name().unwrap().to_str().unwrap(), fs::read(&path).unwrap());
    }
    scratch.write(name, script);
    scratch
}

fn printed(scratch: &Scratch, arguments: &str) -> Verdict<String> {
    Ok(text(&succeed(arguments, &mut scratch.tilewright(arguments))?.stdout))
}

fn refusal(scratch: &Scratch, arguments: &str) -> String {
    let run = scratch.tilewright(arguments).output().unwrap();
    assert_eq!(
        (run.status.code(), &run.stdout[..]),
        (Some(1), &b""[..]),
        "{arguments}: {}",
        text(&run.stderr)
    );
    text(&run.stderr)
}

fn file_name(path: &Path) -> &str {
    path.file_name().unwrap().to_str().unwrap()
}

#[test]
fn each_script_keeps_the_result() {
    check_files(scripts(), |script| Case::of(script).check());
}

#[test]
fn what_import_prints_gives_the_same_code_however_the_script_is_saved() {
    check_files(scripts(), |script| {
        let (case, clean) = (Case::of(script), fs::read_to_string(script).unwrap());
        let (name, source) = (file_name(script), file_name(&case.source));
        let scratch = beside_programs(name, &clean);
        let is_named = clean.contains("\nsource") || name.ends_with(".t");
        let rhai =
            printed(&scratch, &format!("import {name} {}", if is_named { "" } else { source }))?;
        let steps = rhai.lines().filter(|line| !line.starts_with("// imports")).join("\n");
        if let Some(missing) = case.entries("imports").iter().find(|it| !steps.contains(*it)) {
            return Err(format!("`{missing}` is not in this recipe:\n{rhai}"));
        }
        scratch.write("imported.rhai", rhai);
        scratch.write(name, format!("\u{feff}{}", clean.trim_end().replace('\n', " \r\n\t")));
        let [direct, imported] = [name, "imported.rhai"]
            .map(|it| printed(&scratch, &format!("apply {source} --recipe {it}")));
        if direct? == imported? { Ok(()) } else { Err("the outputs differ".into()) }
    });
}

#[test]
fn each_refusal_gives_its_cause_at_the_script_s_line() {
    let chill = CHILL_REFUSALS.iter().map(|(script, cause)| {
        ("nests.c", "s.py", format!("procedure('kernel')\n{script}"), cause)
    });
    let loopy = LOOPY_REFUSALS
        .iter()
        .map(|(script, cause)| ("labelled.c", "s.t", script.to_string(), cause));
    check_each(chill.chain(loopy).collect(), |(source, name, script, cause)| {
        let message =
            refusal(&beside_programs(name, &script), &format!("apply {source} --recipe {name}"));
        let place = format!("--> {name}:{}:", script.lines().count());
        if message.contains(cause) && message.contains(&place) {
            Ok(())
        } else {
            Err(format!("{script}\n{message}"))
        }
    });
}

#[test]
fn a_script_that_does_not_fit_the_file_is_refused() {
    for (name, script, arguments, cause) in [
        (
            "s.py",
            "procedure('kernel')\nloop(7)",
            "apply nests.c --recipe",
            "`kernel` has no loop 7",
        ),
        (
            "s.py",
            "procedure('solve')\nloop(0)",
            "apply nests.c --recipe",
            "has no function `solve`",
        ),
        ("s.py", "procedure(2)\nloop(0)", "apply labelled.c --recipe", "has no procedure 2"),
        ("s.py", "loop(0)", "apply labelled.c --recipe", "those with loops are halve, kernel"),
        (
            "s.py",
            "procedure('kernel')\noriginal()\nloop(0)",
            "apply nests.c --recipe",
            "say which loop is meant",
        ),
        (
            "s.py",
            "N = 4\nloop(0)",
            "apply nests.c --set N=x --recipe",
            "`N` must be an integer, not `x`",
        ),
        ("s.t", "L = lift(None, 1)", "apply labelled.c --recipe", "has the label None"),
        ("s.lua", "init('a.c')", "apply nests.c --recipe", "as CHiLL's scripts for CUDA are"),
        (
            "s.rhai",
            "const REGIONS = #{ loop_: 1 };",
            "apply nests.c --recipe",
            "REGIONS must be a map such as",
        ),
        ("s.rhai", "", "import", "there is nothing to import"),
        ("s.script", "source: gone.c", "import", "names gone.c, which is not beside it"),
        ("s.script", "loop: 0", "import", "tilewright import s.script SOURCE"),
    ] {
        let message = refusal(&beside_programs(name, script), &format!("{arguments} {name}"));
        assert!(message.contains(cause), "{script}\n{message}");
    }
}

#[test]
fn a_macro_is_relied_on_to_unroll_in_full_and_idle_statements_keep_their_numbers() {
    let scratch = beside_programs("s.py", "loop(0)\nunroll(1, 2, 0)");
    scratch.write(
        "flat.c",
        "#define N 40\nvoid f(int n, double *x) {\n for (int i = 0; i < n; i++) {\n int row = i * 64;\n for (int j = 0; j < N; j++) x[row + j] = 1;\n }\n}",
    );
    let rhai = printed(&scratch, "import s.py flat.c").unwrap();
    assert!(
        rhai.ends_with("known(region(), \"N == 40\");\nunroll(region(), \"j\", 40);\n"),
        "{rhai}"
    );
}

#[test]
fn a_script_for_fortran_ignores_case_and_counts_dimensions_as_they_are_written() {
    let program = "      SUBROUTINE SMOOTH(N, A, B)
      REAL*8 A(0:N, N), B(N, N)
      DO J = 1, N
        DO I = 1, N
          B(I, J) = A(I, J) + A(I - 1, J) * A(J, I)
        END DO
      END DO
      END
      PROGRAM MAIN
      REAL*8 A(110), B(100)
      A = [(1D0 / K, K = 1, 110)]
      CALL SMOOTH(10, A, B)
      PRINT '(Z16)', B
      END
";
    let script = "source: smooth.sp2\nprocedure: SMOOTH\nloop: 0\nknown(N > 1)\ntile(0, 2, 4)\ndatacopy([[0, 0, 1]], 2, false, 1)";
    let scratch = beside_programs("s.script", script);
    let source = scratch.write("smooth.f", program);
    let rhai = printed(&scratch, "import s.script").unwrap();
    assert!(rhai.contains("[i_tile = [(i - 1) / 4], j, i]"), "{rhai}");
    assert!(rhai.contains(r#""a(i, j), a(i - 1, j)", #{ layout: [2, 1] })"#), "{rhai}");
    printed(&scratch, "apply smooth.f --recipe s.script -o output.f").unwrap();
    same_results(&source, &[scratch.path("output.f")], "-O1 -Wl,--no-as-needed -lgfortran")
        .unwrap();
}

#[test]
fn a_script_with_no_loop_takes_the_marked_region_in_any_command() {
    let scratch = beside_programs("s.py", "permute([2, 1])");
    scratch.write(
        "marked.c",
        program_around(
            "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) B[i][j] = A[j][i];\n",
        ),
    );
    assert!(
        printed(&scratch, "import s.py marked.c")
            .unwrap()
            .contains(r#"permute(region(), ["j", "i"]);"#)
    );
    scratch.write("t.py", "procedure('kernel'); loop(4); permute([2, 1])");
    for (source, script) in [("marked.c", "s.py"), ("nests.c", "t.py")] {
        for command in ["show --plot", "tune --dry-run"] {
            printed(&scratch, &format!("{command} {source} --recipe {script}")).unwrap();
        }
    }
}

/// Damages each script's words and numbers, and runs what is left against the script's own nests.
#[test]
fn no_damaged_script_causes_a_panic() {
    const SPARE: &str = "0 1 2 3 4 -1 99999999999 -9223372036854775808 L1 L9 ( ) [ ] { } , ' \"\"\" \\ # = : % é \n";
    check_files(scripts(), |path| {
        let script = fs::read_to_string(path).unwrap();
        let script = script
            .lines()
            .filter(|line| !line.starts_with(['#', '/']) && !line.starts_with("print"))
            .join("\n");
        let (name, loops) =
            (file_name(path), Recipe::of_file(file_name(path), &script).unwrap().regions.loops);
        let toolchain =
            Toolchain::new("gcc".into(), ["-I".into(), repository("tests/cases").into()]);
        let source =
            frontend::read_nests(&Case::of(path).source, &toolchain, Some("kernel"), &loops);
        let settings = Settings { vector_bytes: 32, reassociate: false };
        let drafts = source
            .unwrap()
            .regions
            .into_iter()
            .map(|it| Draft::new(Rc::new(it.unwrap()), settings));
        let setup = Setup {
            drafts: drafts.collect(),
            machine: Machine::detect(),
            fixed: Fixed::new(),
            refused: Vec::new(),
        };
        let pieces =
            script.split_inclusive(|each: char| !each.is_alphanumeric()).flat_map(|piece| {
                let (word, sign) = piece
                    .split_at(piece.trim_end_matches(|each: char| !each.is_alphanumeric()).len());
                [word, sign]
            });
        let (pieces, spare) =
            (pieces.filter(|it| !it.is_empty()).collect_vec(), SPARE.split(' ').collect_vec());
        let numbers = pieces.iter().positions(|piece| piece.parse::<u8>().is_ok()).collect_vec();
        let (mut rng, mut refused) = (Rng::with_seed(8), 0);
        for round in 0..std::env::var("DAMAGES").map_or(400, |count| count.parse().unwrap()) {
            let mut damaged = pieces.clone();
            let is_run = round % 16 == 0;
            for _ in 0..rng.usize(1..4) {
                let at = if is_run {
                    numbers[rng.usize(..numbers.len())]
                } else {
                    rng.usize(..pieces.len())
                };
                damaged[at] = spare[rng.usize(..if is_run { 8 } else { spare.len() })];
            }
            let damaged = damaged.concat();
            let error = match Recipe::of_file(name, &damaged) {
                Ok(recipe) if is_run => {
                    recipe.run(&setup, |it: &Question| it.default).outcome.err()
                }
                other => other.err(),
            };
            let Some(error) = error else { continue };
            refused += 1;
            if error.span.clone().and_then(|span| damaged.get(span)).is_none() {
                return Err(format!("`{error}` has no place in:\n{damaged}"));
            }
        }
        if refused > 0 { Ok(()) } else { Err("no damage was noticed".into()) }
    });
}
