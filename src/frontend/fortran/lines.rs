//! Joins the lines of either source form, and drops comments and what stands in strings.

use crate::frontend::shared::lex::{self, Kind, Lexeme, first_word, text_start};
use crate::ir::Span;
use crate::toolchain::SourceForm;

/// What follows the comment's mark in a line that compilers or Tilewright obey, and how the pragma
/// is spelled. The last one starts a statement that only a build with OpenMP has.
const SENTINELS: [(&str, &str); 6] = [
    ("$pragma", ""),
    ("$hslot", "hslot "),
    ("$omp", "omp "),
    ("$acc", "acc "),
    ("gcc$", "GCC "),
    ("$ ", "$ "),
];
const LABEL_COLUMNS: usize = 5;

/// One line of code with its continuations.
#[derive(Default)]
pub struct Code {
    /// In lower case. A string is its two quotes.
    pub text: Vec<u8>,
    /// Where each byte stands in the file.
    pub offsets: Vec<usize>,
}

/// The lines of a file.
#[derive(Default)]
pub struct Lines {
    /// Those with statements.
    pub code: Vec<Code>,
    /// Those for the preprocessor, and those with a sentinel, which are spelled as its pragmas.
    pub directives: Vec<Lexeme>,
    /// The quote that opened a string which has not ended.
    quote: Option<u8>,
    /// Whether the last line of code, and the last directive, ended in `&`.
    continues: [bool; 2],
}

impl Lines {
    /// Any bytes will do.
    pub fn new(bytes: &[u8], form: SourceForm) -> Self {
        let (mut lines, mut at) = (Self::default(), text_start(bytes));
        while at < bytes.len() {
            let is_directive = bytes[at] == b'#';
            let is_end = |&end: &usize| {
                bytes[end] == b'\n'
                    && !(is_directive && bytes[at..end].trim_ascii_end().ends_with(b"\\"))
            };
            let end = (at..bytes.len()).find(is_end).unwrap_or(bytes.len());
            let line = bytes[at..end].trim_ascii_end();
            let indent = line.len() - line.trim_ascii_start().len();
            match line.get(indent) {
                None => {}
                _ if is_directive => lines.directives.extend(
                    lex::lex(line).pop().map(|it| Lexeme { span: at..at + line.len(), ..it }),
                ),
                // HSLOT's own compiler takes a continuation with no sentinel.
                Some(first) if lines.continues_hslot() && *first != b'!' && !form.is_fixed => {
                    lines.comment(&[b"!", &line[indent..]].concat(), at + indent - 1, form);
                }
                _ if form.is_fixed && b"cCdD*".contains(&line[0]) => lines.comment(line, at, form),
                Some(b'!') if !form.is_fixed || line[..indent] != *b"     " => {
                    lines.comment(&line[indent..], at + indent, form);
                }
                _ if form.is_fixed => lines.fixed(line, at, form.line_length),
                _ => lines.free(&line[..line.len().min(form.line_length)], indent, at),
            }
            at = end + 1;
        }
        lines
    }

    fn continues_hslot(&self) -> bool {
        self.continues[1]
            && self.directives.last().is_some_and(|it| it.text.starts_with("pragma hslot"))
    }

    fn fixed(&mut self, line: &[u8], at: usize, length: usize) {
        let tab = line.iter().take(LABEL_COLUMNS + 1).position(|byte| *byte == b'\t');
        let (label, start, is_continuation) = match tab {
            Some(tab) if matches!(line.get(tab + 1), Some(b'1'..=b'9')) => (tab, tab + 2, true),
            Some(tab) => (tab, tab + 1, false),
            None => {
                let is_marked = !matches!(line.get(LABEL_COLUMNS), None | Some(b' ' | b'0'));
                (LABEL_COLUMNS.min(line.len()), LABEL_COLUMNS + 1, is_marked)
            }
        };
        let end = line.len().min(start.saturating_add(length.saturating_sub(LABEL_COLUMNS + 1)));
        let statement = line.get(start..end).unwrap_or_default();
        if !is_continuation {
            // A line may have nothing but a sequence number.
            if [&line[..label], statement].iter().all(|it| it.trim_ascii().is_empty()) {
                return;
            }
            self.start();
            self.add(&line[..label], at);
        }
        self.add(b" ", at);
        self.add(statement, at + start);
    }

    fn free(&mut self, line: &[u8], indent: usize, at: usize) {
        if !self.continues[0] {
            self.start();
        }
        let start = if line.get(indent) == Some(&b'&') { indent + 1 } else { 0 };
        if start == 0 {
            self.add(b" ", at);
        }
        self.add(&line[start..], at + start);
        let Some(code) = self.code.last_mut() else { return };
        let length = code.text.trim_ascii_end().len();
        self.continues[0] = match self.quote {
            Some(_) => line.ends_with(b"&"),
            None => code.text[..length].ends_with(b"&"),
        };
        if self.continues[0] && self.quote.is_none() {
            code.text.truncate(length - 1);
            code.offsets.truncate(length - 1);
        }
    }

    fn start(&mut self) {
        self.code.push(Code::default());
        (self.quote, self.continues[1]) = (None, false);
    }

    fn add(&mut self, bytes: &[u8], at: usize) {
        let Some(code) = self.code.last_mut() else { return };
        for (&byte, offset) in bytes.iter().zip(at..) {
            match self.quote {
                Some(quote) if byte == quote => self.quote = None,
                Some(_) => continue,
                None if byte == b'!' => return,
                None => self.quote = b"'\"".contains(&byte).then_some(byte),
            }
            code.text.push(if byte.is_ascii_whitespace() {
                b' '
            } else {
                byte.to_ascii_lowercase()
            });
            code.offsets.push(offset);
        }
    }

    fn comment(&mut self, line: &[u8], at: usize, form: SourceForm) {
        let span: Span = at..at + line.len();
        let counted = if form.is_fixed { &line[..line.len().min(form.line_length)] } else { line };
        let lower = String::from_utf8_lossy(counted.get(1..).unwrap_or_default()).to_lowercase();
        let lower = lower.replace('\t', " ");
        let found =
            SENTINELS.iter().find_map(|(mark, name)| Some((*name, lower.strip_prefix(mark)?)));
        let is_numbered =
            |rest: &str| form.is_fixed && rest.starts_with(|it: char| it.is_ascii_digit());
        let (name, rest) = match found {
            Some((name, rest))
                if name == "$ " || first_word(rest).0.is_empty() || is_numbered(rest) =>
            {
                (name, rest)
            }
            _ if self.continues[1] => ("", lower.as_str()),
            // With `-fd-lines-as-code` it is a statement.
            _ if line[0].eq_ignore_ascii_case(&b'd') => ("$ ", lower.as_str()),
            _ => return,
        };
        let is_marked = form.is_fixed && name.len() == 4 && !rest.starts_with([' ', '0']);
        let words = rest.get(usize::from(is_marked)..).unwrap_or_default();
        let words = words.split('!').next().unwrap_or_default().trim();
        let joins = std::mem::replace(&mut self.continues[1], words.ends_with('&')) || is_marked;
        let words = words.trim_matches('&').split_whitespace().collect::<Vec<_>>().join(" ");
        match self.directives.last_mut().filter(|_| joins) {
            Some(last) => (last.text, last.span.end) = (format!("{} {words}", last.text), span.end),
            None => self.directives.push(Lexeme {
                kind: Kind::Directive,
                text: format!("pragma {name}{}", words.replace("@locus", "@Locus")),
                span,
                spaced: true,
                fresh_line: None,
            }),
        }
    }
}
