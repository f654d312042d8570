//! Runs the user's compiler, and learns where each token that it sees came from.
//!
//! Columns matter in Fortran, and its preprocessor keeps them. So the markers in the copy that it
//! reads take no blanks, and are cut out again before the lines are read.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::Path;

use itertools::Itertools;

use super::lex::{View, lex};
use crate::frontend::shared::directives;
use crate::frontend::shared::lex::{self, Kind, Lexeme, text_start};
use crate::frontend::shared::unit::{Call, Token, Unit, find_calls, macro_names};
use crate::frontend::{Error, compiled};
use crate::toolchain::{Language, SourceForm, Toolchain};

/// Stands on both sides of a marker: a lexeme's number, or nothing at the end of a macro's call.
const MARK: u8 = 1;

/// The translation unit of a file that the compiler accepts, and the compiler's listing of it.
pub fn preprocess(
    path: &Path,
    text: Vec<u8>,
    toolchain: &Toolchain,
) -> Result<(Unit, String), Error> {
    let unreadable = |cause| Error::File { path: path.into(), cause };
    let scratch = tempfile::tempdir().map_err(unreadable)?;
    let own = Toolchain {
        flags: redirected(&toolchain.flags, path, scratch.path()),
        ..toolchain.clone()
    };
    let compile = |options: &[&str], file: &Path| {
        compiled(path, own.run(|command| command.args(options).arg("-w").arg(file))?)
    };
    // The file may use modules of the others, and they may use its own.
    for other in toolchain.sources.iter().filter(|it| Language::of(it) == Language::Fortran) {
        own.run(|command| command.arg("-fsyntax-only").arg(other))?;
    }
    let form = SourceForm::of(path, &toolchain.flags);
    let copy = scratch.path().join("marked").with_extension(path.extension().unwrap_or_default());
    let checked =
        directives::hidden(path, &text, &as_written(&text, form), &copy).map_err(unreadable)?;
    let listing =
        compile(&["-fsyntax-only", "-fmax-errors=3", "-fdump-fortran-original"], checked)?;
    let listing = String::from_utf8_lossy(&listing).into_owned();

    if !form.is_preprocessed {
        return Ok((plain(text, form), listing));
    }
    let mut written = as_written(&without_c_comments(&text), form);
    let (macros, undefined) = macro_names(&compile(&["-E", "-dD"], path)?, &written);
    let cased = |lexeme: &Lexeme| String::from_utf8_lossy(&text[lexeme.span.clone()]).into_owned();
    let mut calls = find_calls(&written, |lexeme| macros.contains(&cased(lexeme)));
    for (at, call) in &mut calls {
        let span = written[*at].span.start..written[call.end - 1].span.end;
        call.text = cased(&Lexeme { span, ..written[*at].clone() });
    }
    std::fs::write(&copy, mark(&text, &written, &calls)).map_err(unreadable)?;
    let (output, origins) = unmark(&compile(&["-E"], &copy)?, &mut calls);
    // What a macro's body mentions, it mentions in any case.
    let definitions = written.iter_mut().filter(|it| matches!(it.directive(), Some(("define", _))));
    definitions.for_each(|it| it.text.make_ascii_lowercase());
    let (tokens, reached) =
        (tokens(&output, form, &origins), origins.iter().map(|it| it.1).collect());
    let language = Language::Fortran;
    Ok((Unit { language, text, written, tokens, calls, reached, macros, undefined }, listing))
}

/// The unit of a file that is not preprocessed.
pub fn plain(text: Vec<u8>, form: SourceForm) -> Unit {
    let written = as_written(&text, form);
    let origins = written.iter().map(|lexeme| lexeme.span.start).zip(0..).collect_vec();
    Unit {
        language: Language::Fortran,
        tokens: tokens(&text, form, &origins),
        reached: (0..written.len()).collect(),
        text,
        written,
        calls: BTreeMap::new(),
        macros: BTreeSet::new(),
        undefined: BTreeSet::new(),
    }
}

/// The flags, so that new modules go to `scratch`, and a copy finds what lies beside the file.
fn redirected(flags: &[OsString], path: &Path, scratch: &Path) -> Vec<OsString> {
    let folder = Path::new(".").join(path.parent().unwrap_or(path));
    let own = [("-J", scratch), ("-I", scratch), ("-I", &folder)];
    let searched = |flag: &OsString| match flag.to_str().and_then(|it| it.strip_prefix("-J")) {
        Some(folder) => format!("-I{folder}").into(),
        None => flag.clone(),
    };
    let own = own.into_iter().flat_map(|(flag, folder)| [flag.into(), folder.into()]);
    own.chain(flags.iter().map(searched)).collect()
}

/// The lexemes, with the words of each statement that only a build with OpenMP has.
fn as_written(text: &[u8], form: SourceForm) -> Vec<Lexeme> {
    let with_words = |lexeme: Lexeme| {
        let hidden = lexeme.text.strip_prefix("pragma $").unwrap_or_default();
        let end = lexeme.span.end;
        let words = lex::lex(hidden.as_bytes()).into_iter().filter(|it| it.kind == Kind::Word);
        let words = words.map(move |word| Lexeme { span: end..end, fresh_line: None, ..word });
        [lexeme].into_iter().chain(words)
    };
    lex(text, form, View::Preprocessor).into_iter().flat_map(with_words).collect()
}

/// `origins` has the offset in `text` at which each written lexeme starts, if it does.
fn tokens(text: &[u8], form: SourceForm, origins: &[(usize, usize)]) -> Vec<Token> {
    let token = |lexeme: Lexeme| {
        let text = match lexeme.directive() {
            Some(("pragma", line)) => line.into(),
            Some(_) => return None,
            None => lexeme.text,
        };
        let before = &origins[..origins.partition_point(|it| it.0 <= lexeme.span.start)];
        Some(Token { kind: lexeme.kind, text, origin: before.last().map(|it| it.1) })
    };
    lex(text, form, View::Compiler).into_iter().filter_map(token).collect()
}

/// The text with blanks for what the preprocessor takes as a comment.
fn without_c_comments(text: &[u8]) -> Vec<u8> {
    let (mut text, mut at, mut quote) = (text.to_vec(), 0, None);
    while let Some(&byte) = text.get(at) {
        match quote {
            Some(open) => quote = quote.filter(|_| byte != open && byte != b'\n'),
            None if text[at..].starts_with(b"/*") => {
                let length = text[at + 2..].windows(2).position(|it| it == b"*/");
                let end = length.map_or(text.len(), |length| at + length + 4);
                text[at..end].iter_mut().filter(|it| **it != b'\n').for_each(|it| *it = b' ');
            }
            None => quote = b"'\"".contains(&byte).then_some(byte),
        }
        at += 1;
    }
    text
}

fn mark(text: &[u8], written: &[Lexeme], calls: &BTreeMap<usize, Call>) -> Vec<u8> {
    let (mut marked, mut at, mut copied) = (Vec::new(), 0, text_start(text));
    let mut insert = |offset: usize, number: String| {
        let line_end =
            if !number.is_empty() && text.get(offset) == Some(&b'#') { "\n" } else { "" };
        let before = &text[copied..offset.max(copied)];
        marked.extend(before.iter().map(|&byte| if byte == MARK { b' ' } else { byte }));
        marked.extend([&[MARK], number.as_bytes(), &[MARK], line_end.as_bytes()].concat());
        copied += before.len();
    };
    while let Some(lexeme) = written.get(at) {
        insert(lexeme.span.start, at.to_string());
        let call = calls.get(&at);
        at = call.map_or(at + 1, |call| call.end);
        if call.is_some() {
            insert(written[at - 1].span.end, String::new());
        }
    }
    marked.extend(&text[copied..]);
    marked
}

/// The output without its markers, and where in it each stood. Fills in what the calls gave.
fn unmark(marked: &[u8], calls: &mut BTreeMap<usize, Call>) -> (Vec<u8>, Vec<(usize, usize)>) {
    let mut pieces = marked.split(|byte| *byte == MARK);
    let (mut output, mut origins) = (pieces.next().unwrap_or_default().to_vec(), Vec::new());
    for (number, text) in pieces.tuples() {
        if let Ok(at) = String::from_utf8_lossy(number).parse() {
            origins.push((output.len(), at));
            if let Some(call) = calls.get_mut(&at) {
                let expansion = String::from_utf8_lossy(text);
                let is_plain = |text: &str| !text.contains(['\'', '"', '&', '\n']);
                call.stringized = (is_plain(&expansion) && is_plain(&call.text))
                    .then(|| format!("'{}'", expansion.trim_matches(' ')));
            }
        }
        output.extend(text);
    }
    (output, origins)
}
