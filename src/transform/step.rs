//! The one currency of recipes, the model and search. A step prints as the recipe line that
//! makes it.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;

use crate::ir::Threads;

/// One transformation of some statements.
#[derive(Debug, Clone, PartialEq)]
pub struct Step {
    /// What it applies to.
    pub statements: Statements,
    /// What it does.
    pub primitive: Primitive,
}

/// A choice of statements.
#[derive(Debug, Clone, PartialEq)]
pub enum Statements {
    /// Every statement of the region.
    All,
    /// The statement, or piece of a split one, with this number. The source's count from 0.
    Number(usize),
    /// Every piece of the statements under this label, or at this path, such as `0.0.1`.
    Label(String),
    /// Each of these.
    List(Vec<Statements>),
}

/// A loop around a statement.
#[derive(Debug, Clone, PartialEq)]
pub enum LoopRef {
    /// By the name of its index, its label, or its path, such as `0.0.1`.
    Name(String),
    /// By its level, from 1.
    Level(i64),
}

/// A number in a step.
#[derive(Debug, Clone, PartialEq)]
pub struct Factor {
    /// What the step uses.
    pub value: i64,
    /// The recipe expression that it prints as, where it comes from open parameters.
    pub formula: Option<String>,
}

/// What a step does. Each has a file in this module that says so in full.
#[derive(Debug, Clone, PartialEq)]
#[allow(missing_docs, reason = "each primitive's file documents it")]
pub enum Primitive {
    Permute { order: Vec<LoopRef> },
    Tile { loops: Vec<LoopRef>, sizes: Vec<Factor>, place: Option<LoopRef> },
    Skew { target: LoopRef, by: LoopRef, factor: Factor },
    Shift { target: LoopRef, amount: Factor },
    Split { target: LoopRef, condition: String },
    Distribute { target: LoopRef, together: bool },
    Fuse { target: LoopRef },
    Unroll { target: LoopRef, factor: Factor },
    UnrollAndJam { target: LoopRef, factor: Factor },
    Vectorize { target: LoopRef, lanes: Option<Factor> },
    Parallelize { target: LoopRef, threads: Threads },
    DataCopy { target: LoopRef, array: String, options: CopyOptions },
    Prefetch { target: LoopRef, array: String, distance: Factor },
    Affine { map: String, from: Option<LoopRef> },
    Remap { map: String },
    Normalize { target: LoopRef },
    Hoist { target: LoopRef },
    Hilbert { outer: LoopRef, side: Factor },
    Place { anchor: Statements, after: bool },
    Schedule { fuse: bool },
    Known { condition: String },
    Pragma { target: LoopRef, text: String },
    IgnoreDependences { target: LoopRef, array: String },
    IgnoreBetween { sink: Statements },
    Replace { text: String },
    Repeat { target: LoopRef, name: String, range: String },
    Relayout { array: String, order: Vec<i64>, first_length: String },
}

/// The trailing map of `datacopy`. Dimensions count from 1.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct CopyOptions {
    /// `layout: [2, 1]`: the array's dimensions in the buffer's order, slowest first.
    pub layout: Vec<i64>,
    /// `panel: [2, 32]`: a dimension, and the width of the strips that it is cut into.
    pub panel: Option<(i64, Factor)>,
    /// `pad: 8`: unused cells after each row.
    pub pad: Option<Factor>,
    /// `fold: true`: store the reference combined with the invariants next to it.
    pub fold: bool,
}

impl From<i64> for Factor {
    fn from(value: i64) -> Self {
        Self { value, formula: None }
    }
}

impl From<&str> for LoopRef {
    fn from(name: &str) -> Self {
        Self::Name(name.to_owned())
    }
}

impl Primitive {
    /// Its name in recipes.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Permute { .. } => "permute",
            Self::Tile { .. } => "tile",
            Self::Skew { .. } => "skew",
            Self::Shift { .. } => "shift",
            Self::Split { .. } => "split",
            Self::Distribute { .. } => "distribute",
            Self::Fuse { .. } => "fuse",
            Self::Unroll { .. } => "unroll",
            Self::UnrollAndJam { .. } => "unroll_and_jam",
            Self::Vectorize { .. } => "vectorize",
            Self::Parallelize { .. } => "parallelize",
            Self::DataCopy { .. } => "datacopy",
            Self::Prefetch { .. } => "prefetch",
            Self::Affine { .. } => "affine",
            Self::Remap { .. } => "remap",
            Self::Normalize { .. } => "normalize",
            Self::Hoist { .. } => "hoist",
            Self::Hilbert { .. } => "hilbert",
            Self::Place { after: false, .. } => "move_before",
            Self::Place { after: true, .. } => "move_after",
            Self::Schedule { .. } => "schedule",
            Self::Known { .. } => "known",
            Self::Pragma { .. } => "pragma",
            Self::IgnoreDependences { .. } => "ignore_dependences",
            Self::IgnoreBetween { .. } => "ignore_between",
            Self::Replace { .. } => "replace_statement",
            Self::Repeat { .. } => "repeat",
            Self::Relayout { .. } => "relayout",
        }
    }

    /// Whether no check can tell that it keeps the result.
    pub fn is_unchecked(&self) -> bool {
        matches!(
            self,
            Self::Pragma { .. }
                | Self::IgnoreDependences { .. }
                | Self::IgnoreBetween { .. }
                | Self::Replace { .. }
                | Self::Repeat { .. }
                | Self::Relayout { .. }
        )
    }

    /// The arguments after the statements, as a recipe spells them.
    fn arguments(&self) -> Vec<String> {
        let (mut arguments, last) = match self {
            Self::Permute { order } => (vec![list(order)], None),
            Self::Tile { loops, sizes, place } => {
                let spelled = match (&loops[..], &sizes[..]) {
                    ([one], [size]) => vec![one.to_string(), size.to_string()],
                    _ => vec![list(loops), list(sizes)],
                };
                (spelled, place.as_ref().map(LoopRef::to_string))
            }
            Self::Skew { target, by, factor } => {
                (vec![target.to_string(), by.to_string()], Some(factor.to_string()))
            }
            Self::Shift { target, amount: factor }
            | Self::Hilbert { outer: target, side: factor }
            | Self::Unroll { target, factor }
            | Self::UnrollAndJam { target, factor } => {
                (vec![target.to_string()], Some(factor.to_string()))
            }
            Self::Split { target, condition: text }
            | Self::Pragma { target, text }
            | Self::IgnoreDependences { target, array: text } => {
                (vec![target.to_string()], Some(format!("{text:?}")))
            }
            Self::Known { condition: text }
            | Self::Remap { map: text }
            | Self::Replace { text } => (vec![format!("{text:?}")], None),
            Self::Affine { map, from } => {
                (vec![format!("{map:?}")], from.as_ref().map(LoopRef::to_string))
            }
            Self::Repeat { target, name, range } => {
                (vec![target.to_string(), format!("{name:?}")], Some(format!("{range:?}")))
            }
            Self::Relayout { array, order, first_length } => {
                (vec![format!("{array:?}"), list(order)], Some(format!("{first_length:?}")))
            }
            Self::Place { anchor, .. } | Self::IgnoreBetween { sink: anchor } => {
                (vec![anchor.to_string()], None)
            }
            Self::Schedule { fuse } => {
                (Vec::new(), options([(!fuse).then(|| "fuse: false".to_owned())]))
            }
            Self::Distribute { target, together } => {
                (vec![target.to_string()], options([flag("together", *together)]))
            }
            Self::Fuse { target } | Self::Normalize { target } | Self::Hoist { target } => {
                (vec![target.to_string()], None)
            }
            Self::Vectorize { target, lanes } => (
                vec![target.to_string()],
                options([lanes.as_ref().map(|lanes| format!("lanes: {lanes}"))]),
            ),
            Self::Parallelize { target, threads } => {
                let entries = [
                    threads.dynamic.then(|| r#"schedule: "dynamic""#.to_owned()),
                    threads.chunk.map(|chunk| format!("chunk: {chunk}")),
                    (threads.joined > 0).then(|| format!("collapse: {}", threads.joined + 1)),
                    flag("atomic", threads.atomic),
                ];
                (vec![target.to_string()], options(entries))
            }
            Self::DataCopy { target, array, options: copy } => {
                let entries = [
                    (!copy.layout.is_empty()).then(|| format!("layout: {}", list(&copy.layout))),
                    copy.panel
                        .as_ref()
                        .map(|(dimension, width)| format!("panel: [{dimension}, {width}]")),
                    copy.pad.as_ref().map(|pad| format!("pad: {pad}")),
                    flag("fold", copy.fold),
                ];
                (vec![target.to_string(), format!("{array:?}")], options(entries))
            }
            Self::Prefetch { target, array, distance } => {
                (vec![target.to_string(), format!("{array:?}")], Some(distance.to_string()))
            }
        };
        arguments.extend(last);
        arguments
    }
}

fn list(items: &[impl Display]) -> String {
    format!("[{}]", items.iter().join(", "))
}

fn flag(name: &str, set: bool) -> Option<String> {
    set.then(|| format!("{name}: true"))
}

fn options(entries: impl IntoIterator<Item = Option<String>>) -> Option<String> {
    let entries = entries.into_iter().flatten().join(", ");
    (!entries.is_empty()).then(|| format!("#{{ {entries} }}"))
}

impl Step {
    /// The call alone, as messages quote it.
    pub fn call(&self) -> String {
        let arguments = [self.statements.to_string()].into_iter().chain(self.primitive.arguments());
        format!("{}({})", self.primitive.name(), arguments.format(", "))
    }
}

impl Display for Step {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let call = self.call();
        if self.primitive.is_unchecked() {
            write!(f, "unchecked(|| {call});")
        } else {
            write!(f, "{call};")
        }
    }
}

impl Display for Statements {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::All => f.write_str("region()"),
            Self::Number(number) => write!(f, "{number}"),
            Self::Label(label) => write!(f, "{label:?}"),
            Self::List(each) => f.write_str(&list(each)),
        }
    }
}

impl Display for LoopRef {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => write!(f, "{name:?}"),
            Self::Level(level) => write!(f, "{level}"),
        }
    }
}

impl Display for Factor {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.formula {
            Some(formula) => f.write_str(formula),
            None => write!(f, "{}", self.value),
        }
    }
}
