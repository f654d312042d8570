//! Recipes as search spaces, and what they can ask about a nest.

use std::rc::Rc;

use itertools::Itertools;
use tilewright::frontend;
use tilewright::machine::Machine;
use tilewright::recipe::{Problem, Question, Recipe, Run, Setup, transcript};
use tilewright::toolchain::Toolchain;
use tilewright::transform::{Draft, Settings};

use crate::support::*;

fn setup(fixed: &[(&str, &str)]) -> Setup {
    let source =
        frontend::read(&repository("tests/cases/anti_dependence.c"), &Toolchain::default(), None);
    let region = Rc::new(source.unwrap().regions.remove(0).unwrap());
    Setup {
        drafts: vec![Draft::new(region, Settings { vector_bytes: 32, reassociate: false })],
        machine: Machine { cores: 7, ..Machine::detect() },
        refused: Vec::new(),
        fixed: fixed.iter().map(|&(name, value)| (name.into(), value.into())).collect(),
    }
}

fn at_last_options(recipe: &str, fixed: &[(&str, &str)]) -> Run {
    let last = |question: &Question| question.options.len() - 1;
    Recipe::parse("test", recipe).unwrap().run(&setup(fixed), last)
}

/// Each question as `name: options, (default)`.
fn questions(run: &Run) -> Vec<String> {
    let spelled = run.answers.iter().map(|answer| {
        let Question { name, options, default } = &answer.question;
        format!("{name}: {} ({})", options.iter().join(" "), options[*default])
    });
    spelled.collect()
}

fn steps(recipe: &str) -> String {
    transcript(&Recipe::parse("test", recipe).unwrap().apply(&setup(&[])).unwrap())
}

#[test]
fn each_construct_is_one_question() {
    let recipe = r#"
        param("listed", 6, [4, 8, 8]);
        param("open", 2, 1..4);
        param("closed", 2, 1..=2);
        param("alone", "x");
        param("flag", true);
        param("power", 4, powers_of_two(3, 16));
        param("multiple", 8, multiples_of(8, 1, 24));
        permutation("order", ["i", "j"]);
        one_of("way", [|| 0, || 0]);
        optional("step", || 0);
    "#;
    let expected = [
        "listed: 4 6 8 (6)",
        "open: 1 2 3 (2)",
        "closed: 1 2 (2)",
        "alone: x (x)",
        "flag: false true (true)",
        "power: 4 8 16 (4)",
        "multiple: 8 16 24 (8)",
        "order: i-j j-i (i-j)",
        "way: 1 2 (1)",
        "step: true false (true)",
    ];
    assert_eq!(questions(&at_last_options(recipe, &[])), expected);
}

#[test]
fn a_choice_that_is_not_reached_does_not_exist() {
    let recipe = r#"one_of("way", [|| param("a", 1), || unroll(0, "j", param("b", 2, 2..=5))]);"#;
    let run = at_last_options(recipe, &[]);
    assert_eq!(questions(&run), ["way: 1 2 (1)", "b: 2 3 4 5 (2)"]);
    assert_eq!(transcript(run.outcome.unwrap().drafts()), "unroll(0, \"j\", 5);\n");
    assert_eq!(questions(&at_last_options(recipe, &[("way", "1")])), ["way: 1 (1)", "a: 1 (1)"]);
}

#[test]
fn a_failed_requirement_keeps_the_answers_that_led_to_it() {
    let run = at_last_options(r#"require(param("a", 1, 1..=3) < 3); param("b", 1);"#, &[]);
    assert_eq!(questions(&run), ["a: 1 2 3 (1)"]);
    assert!(matches!(run.outcome.err().unwrap().problem, Problem::Constraint));
}

#[test]
fn a_set_order_must_be_one_of_the_orders() {
    let run = at_last_options(r#"permutation("order", ["i", "j"]);"#, &[("order", "i-k")]);
    let message = run.outcome.err().unwrap().to_string();
    assert_eq!(message, "`order` cannot be `i-k`; the choices are i-j, j-i");
}

#[test]
fn steps_return_what_they_create() {
    let recipe = r#"
        let s = region();
        require(s.tile("i", 4) == "i_tile");
        require(s.split("j", "j < 3") == [1]);
        require(tile(1, ["j"], [1], "j") == ["j_tile"]);
    "#;
    assert_eq!(steps(recipe).lines().count(), 3);
}

#[test]
fn queries_see_the_nest_as_the_steps_left_it() {
    let recipe = r#"
        let s = region();
        require(s.loops() == ["i", "j"] && s.depth() == 2 && s.arrays() == ["A"]);
        require(s.statements() == [0] && regions() == ["kernel"]);
        require(machine().cores == 7 && machine().caches[0].bytes > 0);
        s.permute(["j", "i"]);
        require(!legal() && s.loops() == ["j", "i"]);
        s.permute(["i", "j"]);
        require(legal());
    "#;
    assert_eq!(steps(recipe).lines().count(), 2);
}

#[test]
fn a_step_that_does_not_fit_can_be_caught() {
    let recipe = r#"
        try { unroll(0, "k", 2); } catch (why) {
            require(why.to_string().contains("no loop"));
            unroll(0, "j", 2);
        }
    "#;
    assert_eq!(steps(recipe), "unroll(0, \"j\", 2);\n");
}

#[test]
fn a_permutation_is_a_list_that_steps_take() {
    let run = at_last_options(r#"permute(0, permutation("order", ["i", "j"]));"#, &[]);
    assert_eq!(transcript(run.outcome.unwrap().drafts()), "permute(0, [\"j\", \"i\"]);\n");
}
