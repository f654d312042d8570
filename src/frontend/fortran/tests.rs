//! The front end on programs as users save them, on damaged ones, and on those past a limit.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::select;

use super::lex::{View, lex};
use super::preprocess::plain;
use super::{Program, preprocess};
use crate::frontend::shared::context::File;
use crate::frontend::shared::find;
use crate::frontend::tests::{damage, edits, on_large_stack, seeded};
use crate::frontend::{self, Refusal};
use crate::ir::Region;
use crate::toolchain::{SourceForm, Toolchain};

/// A program that the compiler accepts.
#[derive(Debug)]
struct Sample {
    path: PathBuf,
    text: String,
    listing: String,
}

static SAMPLES: LazyLock<[Sample; 5]> = LazyLock::new(|| {
    ["legacy.f", "modern.f90", "sections.f90", "outside.f90", "solver.f"]
        .map(|name| Sample::new(&cases().join(name)))
});

fn cases() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")
}

fn gfortran() -> Toolchain {
    Toolchain::new("gfortran".into(), ["-I".into(), cases().into()])
}

impl Sample {
    fn new(path: &Path) -> Self {
        let text = std::fs::read_to_string(path).unwrap();
        let (_, listing) = preprocess(path, text.clone().into(), &gfortran()).unwrap();
        Self { path: path.into(), text, listing }
    }

    fn form(&self) -> SourceForm {
        SourceForm::of(&self.path, &[])
    }

    /// The regions of another text, with this one's declarations.
    fn read(&self, text: &[u8], function: Option<&str>) -> Vec<Result<Region, Refusal>> {
        on_large_stack(|| {
            let (unit, toolchain) = (plain(text.into(), self.form()), gfortran());
            let program = Program::new(&unit, &self.listing, &self.path, &toolchain);
            find::regions(&File::new(&program, &toolchain), function, &[])
        })
    }
}

#[test]
fn line_ends_marks_and_case_change_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let actions = |path: &Path| {
        let regions = frontend::read(path, &gfortran(), None).unwrap().regions.into_iter();
        regions.flat_map(|it| it.unwrap().statements).map(|it| it.action).collect::<Vec<_>>()
    };
    for name in ["legacy.f", "sections.f90", "preprocessed.F90"] {
        let (clean, saved) = (cases().join(name), folder.path().join(name));
        let text = std::fs::read_to_string(&clean).unwrap().replace("do ", "Do\t");
        std::fs::write(&saved, format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n")))
            .unwrap();
        assert_eq!(actions(&saved), actions(&clean), "{name}");
    }
}

#[test]
fn each_limit_is_reached_and_then_refused() {
    let parentheses =
        |count| format!("a(1, 1) = {}n{}", "(&\n".repeat(count), ")&\n".repeat(count) + " + 1");
    let choices = |count| {
        "if (a(1, 1) > 0) then\n".repeat(count) + "k = 1\n" + "end if\n".repeat(count).as_str()
    };
    let terms = |count| format!("a(1, 1) = n{}", " &\n + n".repeat(count));
    let limits: [(&dyn Fn(usize) -> String, _, _); 3] = [
        (&parentheses, 190, "more than 200 deep"),
        (&choices, 190, "more than 200 deep"),
        (&terms, 490, "over 500 operations deep"),
    ];
    let read = |body| {
        let text =
            format!("subroutine eliminate(n, a)\n!$pragma scop\n{body}\n!$pragma endscop\nend");
        SAMPLES[2].read(text.as_bytes(), None).remove(0).map_err(|refusal| refusal.message)
    };
    for (body, within, cause) in limits {
        assert_eq!(read(body(within)).err(), None, "{cause}");
        let refusal = read(body(10 * within)).unwrap_err();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn damaged_programs_are_read_or_refused_at_a_place(
        sample in select(SAMPLES.iter().collect::<Vec<_>>()),
        edits in edits(),
    ) {
        let (text, form) = (sample.text.as_bytes(), sample.form());
        let lexemes = lex(text, form, View::Preprocessor);
        let end = |at: Option<usize>| at.map_or(0, |at| lexemes[at].span.end);
        let piece = |at: usize| text[end(at.checked_sub(1))..end(Some(at))].to_vec();
        let damaged = damage(&lexemes, piece, edits);
        let function = sample.text.contains("--function").then_some("solve");
        for refusal in sample.read(&damaged, function).into_iter().filter_map(Result::err) {
            prop_assert!(refusal.span.is_some_and(|span| damaged.get(span).is_some()));
        }
    }
}
