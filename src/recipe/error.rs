//! Why a recipe gave no result, and at which of its lines.

use std::fmt::Display;

use itertools::Itertools;
use rhai::{Dynamic, EvalAltResult, ParseError, ParseErrorType, Position};

use super::{engine, library, primitives};
use crate::ir::Span;
use crate::transform::{Illegal, StepError};

/// A problem at a place in a recipe.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{problem}")]
pub struct Error {
    /// What went wrong.
    pub problem: Problem,
    /// Byte offsets in the recipe's text.
    pub span: Option<Span>,
}

/// What went wrong. The last three rule out one point of a space and leave the others open.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Problem {
    /// The recipe is wrong as a program, or passes a limit.
    #[error("{0}")]
    Script(String),
    /// A fixed parameter is unknown or of the wrong type.
    #[error("{0}")]
    Setting(String),
    /// The condition of a `require` is false.
    #[error("the parameters do not meet this requirement")]
    Constraint,
    /// A step does not fit the nest.
    #[error("{0}")]
    Step(String),
    /// The steps would change the result.
    #[error("{}", .0.message)]
    Illegal(Box<Illegal>),
}

impl From<StepError> for Problem {
    fn from(cause: StepError) -> Self {
        Self::Step(cause.to_string())
    }
}

/// The result of a function that recipes call.
pub(super) type Outcome<T> = Result<T, Box<EvalAltResult>>;

impl From<Problem> for Box<EvalAltResult> {
    /// A recipe can catch a step that does not fit. Any other problem ends it.
    fn from(problem: Problem) -> Self {
        let raise = match problem {
            Problem::Step(_) => EvalAltResult::ErrorRuntime,
            _ => EvalAltResult::ErrorTerminated,
        };
        Box::new(raise(Dynamic::from(problem), Position::NONE))
    }
}

impl Error {
    pub(super) fn of_syntax(ParseError(cause, position): ParseError, text: &str) -> Self {
        let message = match *cause {
            ParseErrorType::Reserved(word) => {
                format!("`{word}` is reserved in Rhai; choose another name")
            }
            cause => format!("syntax error: {}", as_clause(cause)),
        };
        let end = text.trim_end().len();
        let span = span_at(position, text).map(|span| span.start.min(end)..span.end.min(end));
        Self { problem: Problem::Script(message), span }
    }

    pub(super) fn of_run(cause: &EvalAltResult, text: &str) -> Self {
        let inner = cause.unwrap_inner();
        let Some(file) = imported_file(cause) else {
            let span = span_at(inner.position(), text).or_else(|| span_at(cause.position(), text));
            return Self { problem: Problem::of_run(inner), span };
        };
        let mut problem = Problem::of_run(inner);
        if let Problem::Script(message) | Problem::Step(message) = &mut problem {
            *message = format!("{message} {}", in_file(file, inner.position()));
        }
        Self { problem, span: span_at(cause.position(), text) }
    }
}

impl Problem {
    fn of_run(inner: &EvalAltResult) -> Self {
        let message = match inner {
            EvalAltResult::ErrorRuntime(thrown, _) | EvalAltResult::ErrorTerminated(thrown, _) => {
                match thrown.clone().try_cast() {
                    Some(problem) => return problem,
                    None => thrown.to_string(),
                }
            }
            EvalAltResult::ErrorFunctionNotFound(call, _) => format!(
                "no function matches `{call}`; the primitives are {}, and the library has {}",
                primitives::primitive_names().join(", "),
                library::library_names().join(", ")
            ),
            EvalAltResult::ErrorVariableNotFound(name, _) => format!(
                "there is no variable `{name}`; a loop or an array is named in quotes: \"{name}\""
            ),
            EvalAltResult::ErrorTooManyOperations(_) => {
                format!("the recipe has not ended after {} operations", engine::OPERATIONS)
            }
            EvalAltResult::ErrorStackOverflow(_) => {
                format!("the recipe nests more than {} calls", engine::CALL_DEPTH)
            }
            other => as_clause(other.to_string().trim_end_matches(&suffix(other.position()))),
        };
        Self::Script(message)
    }
}

/// The innermost imported file that an error came through.
fn imported_file(cause: &EvalAltResult) -> Option<&str> {
    match cause {
        EvalAltResult::ErrorInFunctionCall(_, file, inner, _)
        | EvalAltResult::ErrorInModule(file, inner, _) => {
            imported_file(inner).or((!file.is_empty()).then_some(file))
        }
        _ => None,
    }
}

/// The words that place something in an imported file.
pub(super) fn in_file(file: &str, position: Position) -> String {
    position.line().map_or(format!("(in {file})"), |line| format!("(in {file}, line {line})"))
}

/// What Rhai adds to a message to give its place.
fn suffix(position: Position) -> String {
    format!(" ({position})")
}

/// One of Rhai's messages, in the lower case of ours.
fn as_clause(message: impl Display) -> String {
    let mut message = message.to_string();
    if let Some(initial) = message.get_mut(..1) {
        initial.make_ascii_lowercase();
    }
    message
}

/// From a line and a column to the end of that statement or line.
pub(super) fn span_at(position: Position, text: &str) -> Option<Span> {
    let before: usize = text.split_inclusive('\n').take(position.line()? - 1).map(str::len).sum();
    let line = text[before..].lines().next().unwrap_or_default().trim_end();
    let column = position.position().unwrap_or(1) - 1;
    let start = line.char_indices().nth(column).map_or(line.len(), |(at, _)| at);
    let end = line[start..].find(';').map_or(line.len(), |length| start + length);
    Some(before + start..before + end)
}

/// The clause of a message that lists what would have been valid.
pub(super) fn choices(plural: &str, valid: impl IntoIterator<Item = impl Display>) -> String {
    match valid.into_iter().join(", ") {
        none if none.is_empty() => format!("there are no {plural}"),
        list => format!("the {plural} are {list}"),
    }
}

/// Whether an error says that a step does not fit the nest.
pub(super) fn is_misfit(cause: &EvalAltResult) -> bool {
    matches!(Problem::of_run(cause.unwrap_inner()), Problem::Step(_))
}
