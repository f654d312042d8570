//! The commands as a user meets them: messages, exit statuses and files.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use serde_json::{Value, json};

use crate::support::*;

const SHIFT: &str = "\
void shift(int n, double A[80][80]) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 1; j < n; j++)
      A[i][j] = A[i + 1][j - 1] + 1;
#pragma endscop
}
";

const OPAQUE: &str = "\
void report(double);
void noisy(int n, double *x) {
#pragma scop
  for (int i = 0; i < n; i++)
    report(x[i]);
#pragma endscop
}
";

const APPLY: &str = "apply shift.c --recipe r.rhai";
const UNROLL: &str = r#"unroll(region(), "j", param("by", 2));"#;

fn folder(recipe: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("shift.c", SHIFT);
    scratch.write("r.rhai", recipe);
    scratch
}

fn printed(scratch: &Scratch, arguments: &str) -> String {
    text(&scratch.tilewright(arguments).assert().success().get_output().stdout)
}

/// The message of a command that must fail with this status and write nothing.
fn refusal(scratch: &Scratch, arguments: &str, status: i32) -> String {
    let before = entries(&scratch.path(""));
    let run = scratch.tilewright(&format!("{arguments} -o out.c")).assert().code(status).stdout("");
    assert_eq!(entries(&scratch.path("")), before);
    text(&run.get_output().stderr)
}

#[track_caller]
fn assert_says(message: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(message.contains(part), "no `{part}` in:\n{message}"));
}

#[test]
fn an_illegal_recipe_is_shown_at_its_line_and_the_sources() {
    let scratch = folder("// Swap them.\npermute(region(), [\"j\", \"i\"]);\n");
    insta::assert_snapshot!(refusal(&scratch, APPLY, 1));
}

#[test]
fn a_bad_recipe_gets_its_place_its_cause_and_the_valid_choices() {
    let cases: &[(&str, &[&str])] = &[
        (r#"tile(region(), "i" 4);"#, &["syntax error"]),
        ("let default = 1;", &["`default` is reserved"]),
        (r#"tiles(region(), "i", 4);"#, &["tiles", "the primitives are permute, tile,"]),
        ("tile(region(), i, 4);", &["no variable `i`", "in quotes"]),
        (r#"tile(region(), "x", 4);"#, &[r#"no loop "x""#, r#""i" (level 1), "j" (level 2)"#]),
        (r#"tile(7, "i", 4);"#, &["no statement 7", "the choices are 0"]),
        (r#"tile(region("main"), "i", 4);"#, &["no region `main`; the regions are shift"]),
        (r#"datacopy(region(), "i", "Z");"#, &[r#"no array "Z""#, r#"choices are "A""#]),
        (r#"tile(region(), "i", 0);"#, &["must be from 1", "not 0"]),
        (r#"region().unroll("i", -2);"#, &["must be from 1", "not -2"]),
        (r#"unroll(0, "i", 2.5);"#, &["unroll needs an integer as argument 3, not 2.5"]),
        (r#"unroll(0, "i");"#, &["needs an integer as argument 3", r#"unroll(s, "j", 4)"#]),
        (r#"fuse(0, "i", "j");"#, &[r#"fuse has no use for the argument "j""#]),
        (r#"split("S", "i", 4);"#, &["split needs a string as argument 3"]),
        (
            r#"datacopy(0, "i", "A", #{ pads: 1 });"#,
            &["`pads`; the options are layout, panel, pad, fold"],
        ),
        (r#"parallelize(0, "i", #{ schedule: "guided" });"#, &[r#""static" or "dynamic""#]),
        (r#"param("t", 4, ["a"]);"#, &["each option to be an integer"]),
        (r#"param("t", 4, 1..1000000000000);"#, &["at most 65536 values"]),
        (r#"param("t", 4); param("t", 5);"#, &["`t` is already declared"]),
        ("try { require(1 > 2); } catch { }", &["do not meet this requirement"]),
        ("machine().l9;", &["l9"]),
        (r#"fn helper() { tile(0, "x", 4); } helper();"#, &["r.rhai:2:15", "no loop"]),
        ("loop { }", &["has not ended after 1000000 operations"]),
        (r#"loop { try { tile(0, "x", 4); } catch { } }"#, &["has not ended after 2000 steps"]),
        ("fn again() { again() } again();", &["nests more than 24 calls"]),
        (r#"let text = "a"; loop { text += text; }"#, &["too large"]),
    ];
    for (line, parts) in cases {
        let message = refusal(&folder(&format!("// A mistake.\n{line}\n")), APPLY, 1);
        assert_says(&message, &[&["r.rhai:2:", line][..], parts].concat());
    }
}

#[test]
fn bad_files_and_settings_are_named() {
    let scratch = folder(UNROLL);
    scratch.write("plain.c", "int main(void) { return 0; }\n");
    scratch.write("broken.c", SHIFT.replace("+ 1;", "+ ;"));
    scratch.write("opaque.c", OPAQUE);
    let cases: &[(&str, &[&str])] = &[
        ("apply gone.c --recipe r.rhai", &["gone.c", "No such file"]),
        ("apply shift.c --recipe gone.rhai", &["gone.rhai", "No such file"]),
        ("apply shift.c --recipe r.rhai --cc no-such-cc", &["`no-such-cc`", "--cc"]),
        ("apply shift.c --recipe r.rhai --machine gone.toml", &["gone.toml"]),
        ("apply shift.c --recipe r.rhai --function other", &["other", "shift"]),
        ("apply shift.c --recipe r.rhai --set bi=4", &["no parameter `bi`; the parameters are by"]),
        ("apply shift.c --recipe r.rhai --set by=wide", &["`by` must be an integer, not `wide`"]),
        ("apply plain.c --recipe r.rhai", &["plain.c", "#pragma scop", "--function"]),
        ("apply broken.c --recipe r.rhai", &["broken.c:5:"]),
        ("optimize opaque.c", &["opaque.c:5:", "report"]),
        ("optimize shift.c --size m=4", &["size `m`", "the sizes are n"]),
        ("variants shift.c --pick 99", &["no variant 99"]),
    ];
    cases
        .iter()
        .for_each(|(arguments, parts)| assert_says(&refusal(&scratch, arguments, 1), parts));
}

#[test]
fn apply_needs_a_recipe_or_a_directive() {
    assert_says(
        &refusal(&folder(""), "apply shift.c", 1),
        &["has no directive to apply", "--recipe"],
    );
}

#[test]
fn wrong_usage_has_its_own_status() {
    let scratch = folder(UNROLL);
    let usages = [
        "apply shift.c --recipe r.rhai --unchecked",
        "apply shift.c --recipe r.rhai --set by",
        "optimize shift.c --threads 0",
    ];
    for arguments in usages {
        assert_says(&refusal(&scratch, arguments, 2), &["error:", "--help"]);
    }
}

#[test]
fn a_recipe_reads_the_same_however_it_is_saved() {
    let recipe = format!("// Twice.\n{UNROLL}\n");
    let saved = format!("\u{feff}{}", recipe.replace('\n', "\r\n"));
    assert_eq!(printed(&folder(&saved), APPLY), printed(&folder(&recipe), APPLY));
    let wrong = folder(&saved.replace("\"j\"", "\"x\""));
    assert_says(&refusal(&wrong, APPLY, 1), &["r.rhai:2:1\n"]);
}

#[test]
fn set_takes_a_value_outside_the_options() {
    let open = folder(r#"unroll(region(), "j", param("by", 2, [2, 4]));"#);
    let written_out = folder(r#"unroll(region(), "j", 3);"#);
    assert_eq!(printed(&open, &format!("{APPLY} --set by=3")), printed(&written_out, APPLY));
}

#[test]
fn trace_shows_each_step_and_leaves_the_output_alone() {
    let scratch = folder(UNROLL);
    let run =
        scratch.tilewright(&format!("{APPLY} --trace")).assert().stdout(printed(&scratch, APPLY));
    assert_says(&text(&run.get_output().stderr), &["// unroll(region(), \"j\", 2);\n", "for"]);
}

#[test]
fn an_existing_output_survives_a_failure_and_keeps_its_link_and_mode() {
    let scratch = folder(UNROLL);
    let real = scratch.write("real.c", "mine");
    fs::set_permissions(&real, Permissions::from_mode(0o640)).unwrap();
    symlink(&real, scratch.path("out.c")).unwrap();
    refusal(&scratch, &format!("{APPLY} --set by=0"), 1);
    assert_eq!(fs::read_to_string(&real).unwrap(), "mine");
    printed(&scratch, &format!("{APPLY} -o out.c"));
    assert_eq!(fs::read_to_string(&real).unwrap(), printed(&scratch, APPLY));
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn an_output_in_a_missing_folder_is_named() {
    let run = folder(UNROLL).tilewright(&format!("{APPLY} -o gone/out.c")).assert().code(1);
    run.stderr("error: cannot write gone/out.c: its folder does not exist\n");
}

#[test]
fn a_file_of_cpp_is_refused() {
    let scratch = Scratch::new();
    scratch.write("kernel.cpp", "void zero(double *x) { for (int i = 0; i < 9; i++) x[i] = 0; }");
    let message = refusal(&scratch, "optimize kernel.cpp --function zero", 1);
    assert_says(&message, &["kernel.cpp is C++", "extern \"C\""]);
}

#[test]
fn a_flag_that_changes_constants_is_refused() {
    let run =
        folder(UNROLL).tilewright(&format!("{APPLY} -- -fsingle-precision-constant")).assert();
    assert_says(&text(&run.code(1).get_output().stderr), &["changes the type of constants"]);
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let (scratch, (reader, writer)) = (folder(""), std::io::pipe().unwrap());
    drop(reader);
    let mut show = Command::new(env!("CARGO_BIN_EXE_tilewright"));
    let run = show.arg("show").arg(scratch.path("shift.c")).stdout(writer).output().unwrap();
    assert_eq!((run.status.code(), text(&run.stderr)), (Some(0), String::new()));
}

#[test]
fn the_environment_names_the_compiler_and_flags_unless_options_do() {
    let scratch = folder("");
    scratch.write("step.c", SHIFT.replace("i + 1", "i + STEP"));
    let shown = |arguments: &str, compiler: &str| {
        let mut command = scratch.tilewright(&format!("show step.c {arguments}"));
        let run = command.env("CC", compiler).env("CFLAGS", "-w '-DSTEP=2 + 1'").assert().success();
        text(&run.get_output().stdout)
    };
    assert_says(&shown("", "env gcc"), &["A[i + 3][j - 1]"]);
    assert_says(&shown("--cc gcc -- -DSTEP=5", "no-such-cc"), &["A[i + 5][j - 1]"]);
}

#[test]
fn show_gives_loops_dependences_and_reuse() {
    let scratch = folder("");
    insta::assert_snapshot!(printed(&scratch, "show shift.c"));
    let shown: Value = serde_json::from_str(&printed(&scratch, "show shift.c --json")).unwrap();
    assert_eq!(shown[0]["statements"][0]["loops"], json!(["i", "j"]));
    assert_eq!(shown[0]["dependences"][0]["distances"], json!([[1, 1], [-1, -1]]));
}

#[test]
fn a_recipe_says_which_of_several_regions_it_means() {
    let scratch = folder(UNROLL);
    let other = SHIFT.replace("shift", "other");
    scratch.write("shift.c", format!("{SHIFT}{other}"));
    assert_says(
        &refusal(&scratch, APPLY, 1),
        &["say which region", "the regions are shift, other"],
    );
    scratch.write("r.rhai", r#"unroll(region("shift"), "j", 2);"#);
    let by_name = printed(&scratch, APPLY);
    assert!(by_name.ends_with(&other) && !by_name.starts_with(SHIFT));
    scratch.write("r.rhai", r#"focus("shift"); unroll(0, "j", 2);"#);
    assert_eq!(printed(&scratch, APPLY), by_name);
}

#[test]
fn optimize_goes_on_past_a_refused_region() {
    let scratch = Scratch::new();
    let source = fs::read_to_string(repository("recipes/gemm/gemm.c")).unwrap() + OPAQUE;
    scratch.write("both.c", &source);
    let run = scratch.tilewright("optimize both.c").assert().success();
    let (output, message) = (text(&run.get_output().stdout), text(&run.get_output().stderr));
    assert!(output != source && output.ends_with(OPAQUE));
    assert_says(&message, &["warning: a region stays as it is", "report"]);
}

#[test]
fn optimize_writes_the_original_where_it_finds_nothing_better() {
    let scratch = Scratch::new();
    let source = "void set(double *x) {\n#pragma scop\n  x[0] = 1;\n#pragma endscop\n}\n";
    scratch.write("set.c", source);
    let run = scratch.tilewright("optimize set.c").assert().success().stdout(source);
    assert_says(&text(&run.get_output().stderr), &["nothing better"]);
}

#[test]
fn the_first_variant_is_a_recipe_for_what_optimize_writes() {
    let scratch = Scratch::new();
    fs::copy(repository("recipes/gemm/gemm.c"), scratch.path("gemm.c")).unwrap();
    printed(&scratch, "variants gemm.c --pick 1 -o first.rhai");
    assert_eq!(
        printed(&scratch, "apply gemm.c --recipe first.rhai"),
        printed(&scratch, "optimize gemm.c")
    );
}

#[test]
fn the_model_knows_a_shape_however_it_is_spelled() {
    let scratch = Scratch::new();
    for (file, function, threads, wanted) in [
        ("intervals.c", "by_length", 1, "combines its row and its column"),
        ("intervals.c", "by_column", 2, "Threads share the blocks of each diagonal"),
        ("ends.c", "layer", 1, "Statements 0, 1, 2: a contraction"),
        ("../../recipes/covariance/covariance.c", "covariance", 2, "Threads share a_tile2"),
        ("boundaries.c", "ripple", 1, "every step of t sweeps"),
        ("boundaries.c", "by_columns", 1, "permute(0, [\"i\", \"j\"]);"),
        ("tables.c", "palindromes", 1, "filled by rows"),
        ("layers.c", "layers", 1, "whose temporaries stay in L2"),
        ("layers.c", "symmetric", 1, "distribute(1, 1"),
        ("components.c", "attract", 1, "\"c\", 3);"),
        ("../../recipes/matvec/matvec.c", "matvec", 2, "Each thread takes a strip of i"),
    ] {
        let mut command = scratch.tilewright(&format!(
            "variants --pick 1 --function {function} --threads {threads} --machine amd-epyc-zen5"
        ));
        let run = command.arg(repository("tests/cases").join(file)).assert().success();
        assert_says(&text(&run.get_output().stdout), &[wanted]);
    }
}
