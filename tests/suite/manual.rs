//! The examples in `docs/recipes.md`. One is three code blocks in a row: a nest in `c`, a recipe in
//! `rhai`, and in `text` what `apply --trace` ends with. `BLESS=1` writes the third.

use std::sync::Mutex;
use std::{env, fs};

use itertools::Itertools;
use tilewright::recipe::{library_names, primitive_names};

use crate::support::*;

const FENCE: &str = "```";

/// The nest after the recipe, provided that it computes what it did before.
fn transformed(nest: &str, recipe: &str) -> Verdict<String> {
    let scratch = Scratch::new();
    let source = scratch.write("example.c", program_around(nest));
    scratch.write("example.rhai", recipe);
    let mut apply = scratch.tilewright("apply example.c --recipe example.rhai --trace -o output.c");
    let trace =
        text(&succeed(recipe, apply.args(["--", "-I"]).arg(repository("tests/cases")))?.stderr);
    same_results(&source, &[scratch.path("output.c")], "-O0")?;
    let after_last_step = trace.rsplit_once(");\n\n").map_or(&trace[..], |(_, nest)| nest);
    Ok(format!("text\n{}\n", after_last_step.trim_end()))
}

#[test]
fn each_example_gives_the_nest_that_the_reference_shows() {
    let path = repository("docs/recipes.md");
    let manual = fs::read_to_string(&path).unwrap();
    let pieces = manual.split(FENCE).collect_vec();
    let blocks = pieces.iter().enumerate().skip(1).step_by(2).tuple_windows();
    let examples = blocks.filter_map(|((_, nest), (_, recipe), (at, shown))| {
        shown.starts_with("text\n").then_some((
            nest.strip_prefix("c\n")?,
            recipe.strip_prefix("rhai\n")?,
            at,
        ))
    });
    let examples = examples.collect_vec();
    for name in primitive_names().map(str::to_owned).chain(library_names()) {
        assert!(
            examples.iter().any(|(_, recipe, _)| recipe.contains(&format!("{name}("))),
            "{name}"
        );
    }
    let updated = Mutex::new(pieces.iter().map(|piece| piece.to_string()).collect_vec());
    let blessing = env::var_os("BLESS").is_some();
    check_each(examples, |(nest, recipe, at)| {
        let actual = transformed(nest, recipe)?;
        if actual != pieces[at] && !blessing {
            return Err(format!(
                "{recipe}now gives this; BLESS=1 puts it in the manual:\n{actual}"
            ));
        }
        updated.lock().unwrap()[at] = actual;
        Ok(())
    });
    if blessing {
        fs::write(path, updated.into_inner().unwrap().join(FENCE)).unwrap();
    }
}

#[test]
fn the_tutorial_s_recipe_is_accepted_after_each_section() {
    let tutorial = fs::read_to_string(repository("docs/tutorial.md")).unwrap();
    let sections = tutorial.split(FENCE).filter_map(|block| block.strip_prefix("rhai\n"));
    let sections = sections.collect_vec();
    check_each((1..=sections.len()).collect(), |count| {
        let (scratch, recipe) = (Scratch::new(), sections[..count].concat());
        scratch.write("my.rhai", &recipe);
        let mut apply = scratch.tilewright("apply --recipe my.rhai");
        succeed(&recipe, apply.arg(repository("recipes/gemm/gemm.c"))).map(drop)
    });
}

#[test]
fn the_output_names_each_unchecked_step() {
    let scratch = Scratch::new();
    let source =
        scratch.write("example.c", program_around("for (int i = 0; i < n; i++) y[i] = x[i];\n"));
    scratch.write(
        "example.rhai",
        r#"unchecked(|| { pragma(0, "i", "GCC ivdep"); unroll(0, "i", 2); })"#,
    );
    let mut apply = scratch.tilewright("apply --recipe example.rhai");
    let apply = apply.arg(source).args(["--", "-I"]).arg(repository("tests/cases"));
    let output = text(&succeed("apply", apply).unwrap().stdout);
    let named = output.lines().filter(|line| line.contains("Not verified")).collect_vec();
    assert_eq!(named, [r#"/* Not verified: pragma(0, "i", "GCC ivdep") */"#]);
    assert!(output.contains("\n#pragma GCC ivdep\n"));
}
