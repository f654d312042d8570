//! Messages that quote the lines they are about.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use annotate_snippets::{AnnotationKind, Element, Group, Level, Renderer, Snippet};
use indicatif::{ProgressBar, ProgressDrawTarget};

use crate::ir::Span;

static QUIET: AtomicBool = AtomicBool::new(false);

/// Keeps notes and progress from the user, or not. Warnings and errors are always shown.
pub fn set_quiet(quiet: bool) {
    QUIET.store(quiet, Ordering::Relaxed);
}

/// Whether notes and progress are unwanted.
pub fn is_quiet() -> bool {
    QUIET.load(Ordering::Relaxed)
}

/// A bar that shows on a terminal, unless progress is unwanted.
pub fn bar(length: u64) -> ProgressBar {
    let target = if is_quiet() { ProgressDrawTarget::hidden } else { ProgressDrawTarget::stderr };
    ProgressBar::with_draw_target(Some(length), target())
}

/// An error, a warning or a note for the user.
pub struct Diagnostic {
    group: Box<Group<'static>>,
    is_note: bool,
}

impl Diagnostic {
    /// Why a command failed.
    pub fn error(title: impl Display) -> Self {
        Self::new(Level::ERROR, title)
    }

    /// What a command had to leave out.
    pub fn warning(title: impl Display) -> Self {
        Self::new(Level::WARNING, title)
    }

    /// What a command found.
    pub fn note(title: impl Display) -> Self {
        Self { is_note: true, ..Self::new(Level::NOTE, title) }
    }

    fn new(level: Level<'static>, title: impl Display) -> Self {
        let title = title.to_string();
        let (first, rest) = title.trim_end().split_once('\n').unwrap_or((title.trim_end(), ""));
        let group = Group::with_title(level.primary_title(first.to_owned())).into();
        let headed = Self { group, is_note: false };
        if rest.is_empty() { headed } else { headed.detail(rest) }
    }

    fn with(self, element: impl Into<Element<'static>>) -> Self {
        Self { group: self.group.element(element).into(), ..self }
    }

    /// Quotes the lines of a file that hold these bytes.
    pub fn quoting(
        self,
        path: impl Display,
        text: &[u8],
        spans: impl IntoIterator<Item = Span>,
    ) -> Self {
        let shown = String::from_utf8_lossy(text).into_owned();
        let offset = |at: usize| {
            shown.floor_char_boundary(String::from_utf8_lossy(&text[..at.min(text.len())]).len())
        };
        let mark = |span: Span| AnnotationKind::Primary.span(offset(span.start)..offset(span.end));
        let marks: Vec<_> = spans.into_iter().map(mark).collect();
        if marks.is_empty() {
            return self;
        }
        self.with(Snippet::source(shown).path(path.to_string()).annotations(marks))
    }

    /// Adds evidence or circumstances.
    pub fn detail(self, text: impl Display) -> Self {
        self.with(Level::NOTE.no_name().message(text.to_string()))
    }

    /// Adds a remedy.
    pub fn help(self, text: impl Display) -> Self {
        self.with(Level::HELP.message(text.to_string()))
    }

    /// Adds a remedy, if there is one.
    pub fn help_if_any(self, text: Option<impl Display>) -> Self {
        text.into_iter().fold(self, Self::help)
    }

    /// Fails with the last of any errors, and shows those before it.
    pub fn fail_on(errors: impl Iterator<Item = Self>) -> Result<(), Self> {
        let last = errors.reduce(|earlier, later| {
            earlier.emit();
            later
        });
        last.map_or(Ok(()), Err)
    }

    /// Writes it to standard error, in colour if that is a terminal.
    pub fn emit(self) {
        if self.is_note && is_quiet() {
            return;
        }
        let rendered = Renderer::styled().render(&[*self.group]);
        // A progress bar may stand on the line, and is drawn again below.
        let erase = if io::stderr().is_terminal() { "\r\x1b[K" } else { "" };
        // With standard error closed there is nobody left to tell.
        let _ = writeln!(anstream::stderr(), "{erase}{rendered}");
    }
}

impl<E: std::error::Error> From<E> for Diagnostic {
    fn from(error: E) -> Self {
        Self::error(error)
    }
}
