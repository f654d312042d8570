//! Runs the user's preprocessor, and learns where each token of its output came from.
//!
//! A first run lists the macros. A second reads a copy of the file with a marker before each
//! lexeme or macro call, and with each call repeated inside a macro that stringizes it.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::Path;

use crate::frontend::Error;
use crate::frontend::shared::lex::{Kind, Lexeme, first_word, lex, text_start};
use crate::frontend::shared::unit::{Call, Token, Unit};
use crate::toolchain::{Language, Toolchain};

const AT: &str = "tilewright_marker_at_";
const PROBE: &str = "tilewright_marker_probe";
const STRINGIZE: &str = "#define tilewright_marker_quote(...) #__VA_ARGS__
#define tilewright_marker_text(...) tilewright_marker_quote(__VA_ARGS__)
";
/// The preprocessor expands these without a `#define`.
const BUILT_IN_MACROS: [&str; 3] = ["_Pragma", "__LINE__", "__COUNTER__"];

/// The translation unit of a file that the compiler accepts.
pub fn preprocess(path: &Path, text: Vec<u8>, toolchain: &Toolchain) -> Result<Unit, Error> {
    let compile = |options: &[&str], file: &Path| {
        // Quoted includes are found beside the user's file, also from its copy.
        let folder = Path::new(".").join(path.parent().unwrap_or(path));
        let mut flags = vec!["-iquote".into(), folder.into()];
        flags.extend(toolchain.flags.iter().cloned());
        let output = Toolchain { flags, ..toolchain.clone() }
            .run(|command| command.args(options).args(["-w", "-x", "c"]).arg(file))?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let diagnostics = String::from_utf8_lossy(&output.stderr).trim_end().to_string();
        Err(Error::Invalid { path: path.into(), diagnostics })
    };
    compile(&["-fsyntax-only"], path)?;

    let written = lex(&text);
    let listing = compile(&["-E", "-dD"], path)?;
    let directives = listing.split(|&byte| byte == b'\n').filter(|line| line.starts_with(b"#"));
    let listed: Vec<_> = directives.map(|line| String::from_utf8_lossy(&line[1..])).collect();
    // A definition that these flags skip may be in force under others.
    let own = written.iter().filter_map(Lexeme::directive);
    let directives: Vec<_> = listed.iter().map(|line| first_word(line)).chain(own).collect();
    let named_by = |wanted: &str| -> BTreeSet<String> {
        let lines = directives.iter().filter(|(directive, _)| *directive == wanted);
        lines.map(|(_, line)| first_word(line).0.into()).collect()
    };
    let (mut macros, undefined) = (named_by("define"), named_by("undef"));
    macros.extend(BUILT_IN_MACROS.map(String::from));

    let mut calls = find_calls(&written, &macros);
    let unreadable = |cause| Error::File { path: path.into(), cause };
    let folder = tempfile::tempdir().map_err(unreadable)?;
    let copy = folder.path().join("marked.c");
    let marked = mark(&text, &written, &calls).map_err(unreadable)?;
    std::fs::write(&copy, marked).map_err(unreadable)?;
    let (tokens, reached) = unmark(lex(&compile(&["-E"], &copy)?), &mut calls);
    Ok(Unit { language: Language::C, text, written, tokens, calls, reached, macros, undefined })
}

/// Each use of a macro outside another's arguments. It takes in all parentheses that follow, since
/// its expansion may end in the name of another macro.
fn find_calls(written: &[Lexeme], macros: &BTreeSet<String>) -> BTreeMap<usize, Call> {
    let mut calls = BTreeMap::new();
    let mut at = 0;
    while let Some(first) = written.get(at) {
        let start = at;
        at += 1;
        if first.kind != Kind::Word || !macros.contains(&first.text) {
            continue;
        }
        let (mut text, mut depth) = (first.text.clone(), 0);
        while let Some(next) = written.get(at).filter(|next| next.kind != Kind::Directive)
            && (depth > 0 || next.text == "(")
        {
            depth += i32::from(next.text == "(") - i32::from(next.text == ")");
            next.append_to(&mut text);
            at += 1;
        }
        calls.insert(start, Call { end: at, text, is_whole: depth == 0, stringized: None });
    }
    calls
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
        at = call.map_or(at + 1, |call| call.end);
    }
    marked.extend(&text[copied..]);
    Ok(marked)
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
