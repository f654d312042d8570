//! The front end on text that no compiler has seen: damaged programs, and those past a limit.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use proptest::prelude::*;
use proptest::sample::select;

use super::parse::Program;
use crate::frontend::Refusal;
use crate::frontend::shared::context::File;
use crate::frontend::shared::find;
use crate::frontend::shared::lex::lex;
use crate::frontend::shared::unit::{Token, Unit};
use crate::frontend::tests::{damage, edits, on_large_stack, seeded};
use crate::toolchain::{Language, Toolchain};

const PROGRAMS: [&str; 6] = [
    include_str!("../../../tests/cases/conversions.c"),
    include_str!("../../../tests/cases/flat_shapes.c"),
    include_str!("../../../tests/cases/indirect.c"),
    include_str!("../../../tests/cases/loop_spellings.c"),
    include_str!("../../../tests/cases/refused.c"),
    include_str!("../../../tests/cases/structures.c"),
];
const TYPEDEFS: &str =
    "typedef unsigned long size_t; typedef short int16_t; typedef unsigned char uint8_t;\n";

/// The number of statements in each region of a text without macros.
fn read(text: &[u8], function: Option<&str>) -> Vec<Result<usize, Refusal>> {
    let work = || {
        let written = lex(text);
        let tokens = written.iter().enumerate().filter_map(|(at, lexeme)| {
            let text = match lexeme.directive() {
                Some(("pragma", rest)) => rest,
                Some(_) => return None,
                None => &lexeme.text,
            };
            Some(Token { kind: lexeme.kind, text: text.into(), origin: Some(at) })
        });
        let unit = Unit {
            language: Language::C,
            text: text.into(),
            tokens: tokens.collect(),
            reached: (0..written.len()).collect(),
            written,
            calls: BTreeMap::new(),
            macros: BTreeSet::new(),
            undefined: BTreeSet::new(),
        };
        let program = Program::new(&unit);
        let regions = find::regions(&File::new(&program, &Toolchain::default()), function, &[]);
        regions.into_iter().map(|region| Ok(region?.statements.len())).collect()
    };
    on_large_stack(work)
}

fn read_body(body: &str) -> Result<usize, String> {
    let text = format!("void f(int n, int *x) {{\n#pragma scop\n{body}\n#pragma endscop\n}}");
    read(text.as_bytes(), None).remove(0).map_err(|refusal| refusal.message)
}

#[test]
fn each_limit_is_reached_and_then_refused() {
    let parentheses = |count| format!("x[0] = {}n{};", "(".repeat(count), ")".repeat(count));
    let blocks = |count| format!("{}x[0] = n;{}", "{".repeat(count), "}".repeat(count));
    let choices = |count| "if (x[1]) x[2] = 1; else ".repeat(count) + "x[0] = n;";
    let terms = |count| format!("x[0] = n{};", " + n".repeat(count));
    let statements = |count| "x[0] = n;".repeat(count);
    let loops = |count| "for (int i = 0; i < n; i++)".repeat(count) + "x[0] = n;";
    let limits: [(&dyn Fn(usize) -> String, _, _); 6] = [
        (&parentheses, 190, "more than 200 deep"),
        (&blocks, 190, "more than 200 deep"),
        (&choices, 190, "more than 200 deep"),
        (&terms, 490, "over 500 operations deep"),
        (&statements, 2000, "more than 2000 statements"),
        (&loops, 16, "more than 16 deep"),
    ];
    for (body, within, cause) in limits {
        assert!(read_body(&body(within)).is_ok(), "{cause}");
        let refusal = read_body(&body(10 * within)).unwrap_err();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn calls_that_double_at_each_level_are_refused() {
    let calls = (1..16).map(|n| format!("int f{n}(int x) {{ return f{0}(f{0}(x)); }}", n - 1));
    let text = format!(
        "int f0(int x) {{ return x * x; }} {} void g(int *x) {{ for (int i = 0; i < 9; i++) x[i] = f15(i); }}",
        calls.format(" ")
    );
    let refusal = read(text.as_bytes(), Some("g")).remove(0).unwrap_err();
    assert!(refusal.message.contains("50,000"), "{refusal}");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn damaged_programs_are_read_or_refused_at_a_place(
        program in select(&PROGRAMS[..]),
        edits in edits(),
        is_marked: bool,
    ) {
        let text = format!("{TYPEDEFS}{}", if is_marked { program.into() } else { program.replace("#pragma", "//") });
        let lexemes = lex(text.as_bytes());
        let piece = |at: usize| [b"\n", &text.as_bytes()[lexemes[at].span.clone()]].concat();
        let damaged = damage(&lexemes, piece, edits);
        let first = lexemes.iter().tuple_windows().find(|(a, _)| a.text == "void").map(|(_, b)| &b.text);
        for refusal in read(&damaged, first.filter(|_| !is_marked).map(String::as_str)).into_iter().filter_map(Result::err) {
            prop_assert!(refusal.span.is_some_and(|span| damaged.get(span).is_some()));
        }
    }
}
