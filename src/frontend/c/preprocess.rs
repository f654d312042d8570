//! Runs the user's preprocessor, and learns where each token of its output came from.
//!
//! A first run lists the macros. A second reads a copy of the file with a marker before each
//! lexeme or macro call, and with each call repeated inside a macro that stringizes it.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::Path;

use crate::frontend::shared::directives::{self, Demand};
use crate::frontend::shared::lex::{Kind, Lexeme, lex, text_start};
use crate::frontend::shared::unit::{Call, Token, Unit, find_calls, macro_names};
use crate::frontend::{Error, compiled};
use crate::toolchain::{Language, Toolchain};

const AT: &str = "tilewright_marker_at_";
const PROBE: &str = "tilewright_marker_probe";
const STRINGIZE: &str = "#define tilewright_marker_quote(...) #__VA_ARGS__
#define tilewright_marker_text(...) tilewright_marker_quote(__VA_ARGS__)
";
const SINGLE_CONSTANTS: &str = "-fsingle-precision-constant";
/// The preprocessor expands these without a `#define`.
const BUILT_IN_MACROS: [&str; 3] = ["_Pragma", "__LINE__", "__COUNTER__"];

/// The translation unit of a file that the compiler accepts.
pub fn preprocess(path: &Path, text: Vec<u8>, toolchain: &Toolchain) -> Result<Unit, Error> {
    if toolchain.flags.iter().any(|flag| flag == SINGLE_CONSTANTS) {
        return Err(Error::Flag(SINGLE_CONSTANTS));
    }
    let compile = |options: &[&str], file: &Path| {
        // Quoted includes are found beside the user's file, also from its copy.
        let folder = Path::new(".").join(path.parent().unwrap_or(path));
        let mut flags = vec!["-iquote".into(), folder.into()];
        flags.extend(toolchain.flags.iter().cloned());
        let output = Toolchain { flags, ..toolchain.clone() }
            .run(|command| command.args(options).args(["-w", "-x", "c"]).arg(file))?;
        compiled(path, output)
    };
    let unreadable = |cause| Error::File { path: path.into(), cause };
    let folder = tempfile::tempdir().map_err(unreadable)?;
    let copy = folder.path().join("marked.c");
    let written = lex(&text);
    compile(
        &["-fsyntax-only"],
        directives::hidden(path, &text, &written, &copy).map_err(unreadable)?,
    )?;

    let (mut macros, undefined) = macro_names(&compile(&["-E", "-dD"], path)?, &written);
    macros.extend(BUILT_IN_MACROS.map(String::from));

    let mut calls = find_calls(&written, |lexeme| macros.contains(&lexeme.text));
    let marked = mark(&text, &written, &calls).map_err(unreadable)?;
    std::fs::write(&copy, marked).map_err(unreadable)?;
    let (tokens, reached) = unmark(lex(&compile(&["-E"], &copy)?), &mut calls);
    Ok(Unit { language: Language::C, text, written, tokens, calls, reached, macros, undefined })
}

fn mark(
    text: &[u8],
    written: &[Lexeme],
    calls: &BTreeMap<usize, Call>,
) -> std::io::Result<Vec<u8>> {
    let mut marked = STRINGIZE.as_bytes().to_vec();
    let (mut at, mut copied) = (0, text_start(text));
    while let Some(lexeme) = written.get(at) {
        marked.extend(&text[copied..lexeme.span.start]);
        copied = lexeme.span.start;
        let call = calls.get(&at);
        if let Some(call) = call.filter(|call| call.is_whole) {
            write!(marked, " {PROBE} tilewright_marker_text({})", call.text)?;
        }
        let gap = if lexeme.kind == Kind::Directive { '\n' } else { ' ' };
        write!(marked, " {AT}{at}{gap}")?;
        // The preprocessor expands no macro in a pragma that it does not know.
        if let Some(words) =
            directives::written(lexeme, Demand::Companion).filter(|it| has_paired_parentheses(it))
        {
            write!(marked, "_Pragma(tilewright_marker_text({words}))")?;
            copied = lexeme.span.end;
        }
        at = call.map_or(at + 1, |call| call.end);
    }
    marked.extend(&text[copied..]);
    Ok(marked)
}

fn has_paired_parentheses(text: &str) -> bool {
    let step = |depth: usize, sign| {
        depth.checked_add_signed(isize::from(sign == '(') - isize::from(sign == ')'))
    };
    text.chars().try_fold(0, step) == Some(0)
}

/// The tokens, and the written lexemes that were not skipped. Fills in what the probes gave.
fn unmark(output: Vec<Lexeme>, calls: &mut BTreeMap<usize, Call>) -> (Vec<Token>, BTreeSet<usize>) {
    let (mut tokens, mut reached) = (Vec::new(), BTreeSet::new());
    let (mut origin, mut probed) = (None, None::<Vec<String>>);
    for lexeme in output {
        let text = match lexeme.directive() {
            Some(("pragma", line)) => line.to_string(),
            Some(_) => continue,
            None => lexeme.text,
        };
        if let Some(at) = text.strip_prefix(AT).and_then(|number| number.parse().ok()) {
            origin = Some(at);
            reached.insert(at);
            if let Some((call, Ok([string]))) =
                calls.get_mut(&at).zip(probed.take().map(<[String; 1]>::try_from))
            {
                call.stringized = Some(string);
            }
        } else if text == PROBE {
            probed = Some(Vec::new());
        } else if let Some(probed) = &mut probed {
            probed.push(text);
        } else {
            tokens.push(Token { kind: lexeme.kind, text, origin });
        }
    }
    (tokens, reached)
}
