//! What users expect of any tool in a build: their flags, the same output each time, and quiet.

use std::path::Path;
use std::{env, fs};

use assert_cmd::Command;
use itertools::Itertools;
use predicates::prelude::*;
use predicates::str::contains;
use serde_json::json;
use tilewright::recipe::{library_names, primitive_names};

use crate::support::*;

const PROJECT: &str = "examples/project";

fn project() -> Scratch {
    let scratch = Scratch::new();
    for file in entries(&repository(PROJECT)) {
        fs::copy(&file, scratch.path("").join(file.file_name().unwrap())).unwrap();
    }
    scratch
}

/// What a script prints, with the command under test on its path.
fn shell(scratch: &Scratch, script: &str) -> String {
    let ours = Path::new(env!("CARGO_BIN_EXE_tilewright")).with_file_name("");
    let mut shell = Command::new("bash");
    shell.args(["-ec", script]).current_dir(scratch.path(""));
    shell.env("PATH", format!("{}:{}", ours.display(), env::var("PATH").unwrap()));
    text(&succeed(script, &mut shell).unwrap().stdout)
}

#[test]
fn make_and_cmake_apply_the_committed_recipe_and_follow_its_changes() {
    for (build, program, made) in [
        ("make", "./heat", "smooth.fast.c"),
        ("cmake -B out && cmake --build out", "out/heat", "out/heat_smooth_c.fast.c"),
    ] {
        let scratch = project();
        let plain = shell(&scratch, "gcc -DWEIGHT=4 main.c smooth.c -o plain && ./plain 37");
        shell(&scratch, build);
        assert_eq!(shell(&scratch, &format!("{program} 37")), plain);
        let first = fs::read_to_string(scratch.path(made)).unwrap();
        assert!(first.contains("vector_size"), "{first}");
        scratch.write("smooth.rhai", r#"permute(region(), ["i", "j"]);"#);
        shell(&scratch, build);
        assert!(!fs::read_to_string(scratch.path(made)).unwrap().contains("vector_size"));
    }
}

#[test]
fn the_environment_names_the_compiler_and_its_flags() {
    let scratch = project();
    scratch.write("wrapper.sh", r#"echo "$@" >>calls; exec gcc "$@""#);
    let mut show = scratch.tilewright("show smooth.c -- -DLAST");
    show.env("CC", "sh wrapper.sh").env("CFLAGS", "-O1 -MMD -DWEIGHT='(2 + 2)'").assert().success();
    let calls = fs::read_to_string(scratch.path("calls")).unwrap();
    assert!(calls.lines().all(|call| call.contains("-march=native -O1 -DWEIGHT=(2 + 2) -DLAST")));
    let mut missing = scratch.tilewright("show smooth.c");
    missing.env("CC", "no-such-cc").assert().code(1).stderr(contains("install gcc or clang"));
}

#[test]
fn a_compilation_database_gives_a_file_its_flags() {
    let scratch = project();
    fs::create_dir_all(scratch.path("out/my headers")).unwrap();
    scratch.write("out/my headers/weight.h", "#define WEIGHT 4\n");
    let line = "gcc -I'my headers' -include weight.h -O2 -MD -MF a.d -o a.o -c ../smooth.c";
    let (folder, file) = (scratch.path("out"), "../smooth.c");
    let other = json!({"directory": folder, "file": "../main.c", "command": "false"});
    for entry in [
        json!({"directory": folder, "file": file, "command": line}),
        json!({"directory": folder, "file": scratch.path("smooth.c"), "arguments": shlex::split(line)}),
    ] {
        scratch.write("out/compile_commands.json", json!([other, entry]).to_string());
        // The build has no -march, so its vectors are the narrowest.
        let run = scratch.tilewright("apply smooth.c --recipe smooth.rhai -p out").assert();
        run.success().stdout(contains("f64x2").and(contains("f64x4").not()));
    }
    assert_eq!(entries(&folder).len(), 2);
    let fails = |arguments, message| {
        scratch.tilewright(arguments).assert().code(1).stderr(contains(message));
    };
    fails("show smooth.h -p out/compile_commands.json", "it has no entry for smooth.h");
    fails("show smooth.c -p .", "cannot take flags from ./compile_commands.json");
    fails("show smooth.c -p Makefile", "line 1 column 1");
}

#[test]
fn built_in_machines_go_by_name() {
    let scratch = project();
    let apply = "apply smooth.c --recipe smooth.rhai --machine";
    let run = |name| scratch.tilewright(&format!("{apply} {name} -- -DWEIGHT=4")).assert();
    run("intel-core-i7-1370p").success().stdout(contains("f64x4"));
    run("intel").code(1).stderr(contains("the built-in machines are amd-epyc-zen5, "));
}

#[test]
fn output_depends_on_nothing_but_the_input() {
    let kernels = ["gemm", "cholesky", "diffusion", "nbody"];
    let runs = kernels.into_iter().cartesian_product(["show", "variants", "optimize"]);
    check_each(runs.collect(), |(kernel, command)| {
        let outputs = [("C", "UTC"), ("de_DE.UTF-8", "Asia/Tokyo")].map(|(language, zone)| {
            let scratch = Scratch::new();
            let source = repository(format!("recipes/{kernel}/{kernel}.c"));
            scratch.write("kernel.c", fs::read(source).unwrap());
            let mut run = scratch.tilewright(&format!("{command} kernel.c"));
            succeed(kernel, run.env("LC_ALL", language).env("TZ", zone)).map(|it| it.stdout)
        });
        outputs[0].clone()?;
        outputs.iter().all_equal().then_some(()).ok_or(format!("{command} of {kernel} varies"))
    });
}

#[test]
fn pipes_get_no_colour_and_quiet_leaves_only_results_and_errors() {
    let scratch = project();
    let run = |arguments: &str| {
        let mut command = scratch.tilewright(&format!("{arguments} -- -DWEIGHT=4"));
        command.env_remove("NO_COLOR").env("TERM", "xterm-256color").assert()
    };
    let plain = || contains("\x1b").or(contains("\r")).not();
    let tune = "tune smooth.c --recipe smooth.rhai --size n=20";
    run(tune).success().stdout(plain()).stderr(plain().and(contains("original")));
    run(&format!("{tune} -q")).success().stdout(contains("smooth")).stderr("");
    run("--quiet optimize smooth.c").success().stdout(contains("void smooth")).stderr("");
    run("-q show absent.c").code(1).stderr(plain().and(contains("error: cannot read absent.c")));
    run("show --no-such-option").code(2).stderr(plain());
}

#[test]
fn bash_completes_commands_and_options() {
    let complete = |words: &str| {
        let script = format!(
            r#"source <(tilewright completions bash); COMP_WORDS=({words})
               COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
               _tilewright tilewright "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}" || true
               echo "${{COMPREPLY[@]}}""#
        );
        shell(&Scratch::new(), &script)
    };
    assert_eq!(complete("tilewright tu"), "tune\n");
    assert_eq!(complete("tilewright tune --bud"), "--budget\n");
    assert_eq!(complete("tilewright wor"), "\n");
}

#[test]
fn man_finds_a_page_for_each_command() {
    let page = shell(&Scratch::new(), "tilewright man man1; MANWIDTH=200 man -M . tilewright-tune");
    assert!(page.contains("--budget") && page.contains("tilewright tune gemm.c"), "{page}");
}

#[test]
fn the_definitions_declare_every_function() {
    let definitions = shell(&Scratch::new(), "tilewright definitions");
    for name in primitive_names().map(str::to_owned).chain(library_names()) {
        assert!(definitions.contains(&format!("\nfn {name}(")), "{name}");
    }
    for declaration in [
        "fn vectorize(s: ?, _: ?) -> ?;",
        "fn vectorize(s: ?, _: ?, options: ?) -> ?;",
        "fn affine(s: ?, _: ?) -> ?;",
        "fn reverse(s: ?, target: ?) -> ?;",
        "fn machine() -> ?;",
    ] {
        assert!(definitions.contains(declaration), "{declaration}");
    }
}
