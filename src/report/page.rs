//! What a report is made of, and its HTML.

use minijinja::Environment;
use minijinja::value::Serde;
use serde::Serialize;

use super::Error;
use super::chart::Chart;

/// A whole report.
#[derive(Debug, Serialize)]
pub struct Page {
    pub(super) title: String,
    pub(super) blocks: Vec<Block>,
}

/// One part of a page.
#[derive(Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Block {
    Heading(String),
    Subheading(String),
    Verdict(String),
    Text(String),
    Facts(Vec<(String, String)>),
    Code { title: String, text: String, open: bool },
    Figures(Vec<Figure>),
    Table { header: Vec<String>, rows: Vec<Vec<Cell>> },
}

/// A plot, and how to read it.
#[derive(Debug, Serialize)]
pub(super) struct Figure {
    /// What kind of plot it is, in a word.
    kind: &'static str,
    title: String,
    caption: String,
    svg: String,
}

/// A cell's text and, if it is a number, the value that it sorts by.
#[derive(Debug, Default, Serialize)]
pub(super) struct Cell(pub String, pub Option<f64>);

impl Page {
    /// The page as one file.
    pub fn to_html(&self) -> Result<String, Error> {
        // The name's extension turns escaping on.
        Ok(Environment::new().render_named_str(
            "page.html",
            include_str!("page.html"),
            Serde(self),
        )?)
    }

    /// The first plot of a kind, as a file of its own.
    pub fn plot(&self, kind: &str) -> Option<&str> {
        let mut figures = self.blocks.iter().flat_map(|block| match block {
            Block::Figures(figures) => figures.as_slice(),
            _ => &[],
        });
        figures.find(|figure| figure.kind == kind).map(|figure| figure.svg.as_str())
    }
}

impl Block {
    pub fn code(title: impl Into<String>, text: &str, open: bool) -> Self {
        Self::Code { title: title.into(), text: text.trim_matches('\n').to_owned(), open }
    }
}

impl Chart {
    /// The chart with its words, unless it has no point to show.
    pub(super) fn figure(
        self,
        kind: &'static str,
        title: impl Into<String>,
        caption: impl Into<String>,
    ) -> Result<Option<Figure>, Error> {
        let (title, caption) = (title.into(), caption.into());
        Ok(self.to_svg()?.map(|svg| Figure { kind, title, caption, svg }))
    }
}

impl Cell {
    pub fn text(text: impl ToString) -> Self {
        Self(text.to_string(), None)
    }

    /// An empty cell where there is no value.
    pub fn number(value: Option<f64>, spell: impl Fn(f64) -> String) -> Self {
        Self(value.map(spell).unwrap_or_default(), value)
    }
}
