//! A recipe in the making: a draft, with the text that would produce it.

use std::ops::Range;

use itertools::Itertools;

use super::trips::Trips;
use crate::ir::{Leaf, Region, Schedule, unused_name};
use crate::machine::Machine;
use crate::transform::{Created, Draft, Factor, LoopRef, Primitive, Statements, Step};

/// The choices that set variants apart.
#[derive(Clone, Copy)]
pub struct Style {
    pub packing: Packing,
    /// Whether sweeps are fused, or cut into time tiles or strips.
    pub cache_blocks: bool,
    pub prefetch: bool,
    /// How many cheaper shapes of a sweep to pass over.
    pub rank: usize,
}

impl Style {
    /// The model's own best guess.
    pub const FIRST: Self =
        Self { packing: Packing::ByModel, cache_blocks: true, prefetch: false, rank: 0 };
}

/// How a contraction's operands are copied.
#[derive(Clone, Copy, PartialEq)]
pub enum Packing {
    ByModel,
    PanelInL1,
    Avoided,
}

pub struct Context<'a> {
    pub machine: &'a Machine,
    pub trips: &'a Trips,
    pub threads: usize,
    pub style: Style,
}

/// Neighbouring leaves, of which the loops from level `top` on are still free. It counts the leaves
/// on either side, so it stays true while steps split and reorder those within.
#[derive(Debug, Clone, Copy)]
pub struct Part {
    before: usize,
    after: usize,
    pub top: usize,
}

impl Part {
    /// The same leaves, with the loops down to `top` settled.
    pub fn from(self, top: usize) -> Self {
        Self { top, ..self }
    }
}

#[derive(Clone)]
pub struct Plan<'a> {
    pub draft: Draft,
    pub context: &'a Context<'a>,
    lines: Vec<String>,
    knobs: Vec<String>,
}

impl<'a> Plan<'a> {
    pub fn new(draft: Draft, context: &'a Context<'a>) -> Self {
        Self { draft, context, lines: Vec::new(), knobs: Vec::new() }
    }

    /// The same plan, to be continued for other sizes or in another style.
    pub fn aimed_at<'b>(self, context: &'b Context<'b>) -> Plan<'b> {
        Plan { draft: self.draft, context, lines: self.lines, knobs: self.knobs }
    }

    pub fn recipe(&self) -> String {
        self.lines
            .iter()
            .skip_while(|line| line.is_empty())
            .map(|line| format!("{line}\n"))
            .collect()
    }

    pub fn region(&self) -> &Region {
        self.draft.region()
    }

    pub fn schedule(&self) -> &Schedule {
        self.draft.schedule()
    }

    pub fn part(&self, span: Range<usize>, top: usize) -> Part {
        Part { before: span.start, after: self.schedule().leaves.len() - span.end, top }
    }

    pub fn whole(&self) -> Part {
        Part { before: 0, after: 0, top: 0 }
    }

    pub fn span(&self, part: Part) -> Range<usize> {
        part.before..self.schedule().leaves.len() - part.after
    }

    pub fn leaves(&self, part: Part) -> &[Leaf] {
        &self.schedule().leaves[self.span(part)]
    }

    pub fn numbers(&self, part: Part) -> Vec<usize> {
        self.leaves(part).iter().map(|leaf| leaf.number).collect()
    }

    pub fn position(&self, number: usize) -> usize {
        self.schedule().position(number)
    }

    pub fn leaf(&self, number: usize) -> &Leaf {
        &self.schedule().leaves[self.position(number)]
    }

    /// The loop at `level` around a leaf, with all that it holds.
    pub fn around(&self, number: usize, level: usize) -> Part {
        self.part(self.schedule().span_of(self.position(number), level), level)
    }

    /// One leaf of each outermost free loop.
    pub fn nests(&self, part: Part) -> Vec<usize> {
        let firsts = self
            .schedule()
            .branches(self.span(part), part.top)
            .into_iter()
            .map(|span| &self.schedule().leaves[span.start]);
        firsts.filter(|leaf| leaf.depth() > part.top).map(|leaf| leaf.number).collect()
    }

    /// Improves each outermost free loop in turn.
    pub fn each_nest(mut self, part: Part, improve: impl Fn(Self, Part) -> Self) -> Self {
        for anchor in self.nests(part) {
            let nest = self.around(anchor, part.top);
            self = improve(self, nest);
        }
        self
    }

    /// The leaf with the most instances, and of those the deepest.
    pub fn heaviest(&self, part: Part) -> &Leaf {
        let weight = |leaf: &&Leaf| (self.context.trips.instances(leaf) as u64, leaf.depth());
        self.leaves(part).iter().rev().max_by_key(weight).expect("a part has a leaf")
    }

    /// The plan, if the order within the part is legal.
    pub fn if_legal(self, part: Part) -> Option<Self> {
        self.draft.is_legal_among(self.span(part)).then_some(self)
    }

    /// Starts a paragraph of the recipe.
    pub fn heading(&mut self, text: impl AsRef<str>) {
        self.lines.push(String::new());
        self.note(text);
    }

    pub fn note(&mut self, text: impl AsRef<str>) {
        self.lines.push(format!("// {}", text.as_ref()));
    }

    /// An open parameter.
    pub fn knob(
        &mut self,
        name: &str,
        default: usize,
        options: impl IntoIterator<Item = usize>,
    ) -> Factor {
        let name = name.replace(|character: char| !character.is_ascii_alphanumeric(), "_");
        let name = unused_name(
            name.trim_start_matches(|first: char| !first.is_ascii_alphabetic()),
            |name| self.knobs.iter().any(|knob| knob == name),
        );
        let options = options
            .into_iter()
            .chain([default])
            .filter(|&option| option > 0)
            .sorted()
            .dedup()
            .join(", ");
        self.lines.push(format!("let {name} = param({name:?}, {default}, [{options}]);"));
        self.knobs.push(name.clone());
        Factor { value: default as i64, formula: Some(name) }
    }

    /// Keeps a product of parameters within a capacity, or at its default if that is more.
    pub fn limit(&mut self, used: &Factor, capacity: usize, what: &str) {
        self.lines
            .push(format!("require({used} <= {}); // {what}", used.value.max(capacity as i64)));
    }

    pub fn step(&mut self, numbers: &[usize], primitive: Primitive) -> Option<Created> {
        let statements = match numbers {
            [only] => Statements::Number(*only),
            _ => {
                Statements::List(numbers.iter().copied().sorted().map(Statements::Number).collect())
            }
        };
        let step = Step { statements, primitive };
        let (line, before) = (step.to_string(), self.draft.clone());
        let is_tunable = line
            .split(|character: char| !character.is_alphanumeric() && character != '_')
            .any(|word| self.knobs.iter().any(|knob| knob == word));
        let created = self.draft.apply(step).ok()?;
        if is_tunable || before.schedule() != self.schedule() {
            self.lines.push(line);
        } else {
            self.draft = before;
        }
        Some(created)
    }

    /// Tiles one loop, with the tile loop around `place`, and gives that loop's name.
    pub fn tile(
        &mut self,
        numbers: &[usize],
        target: &str,
        size: Factor,
        place: LoopRef,
    ) -> Option<String> {
        match self.step(
            numbers,
            Primitive::Tile { loops: vec![target.into()], sizes: vec![size], place: Some(place) },
        )? {
            Created::Loops(mut names) => names.pop(),
            _ => None,
        }
    }

    pub fn permute(&mut self, numbers: &[usize], order: &[String]) -> Option<Created> {
        self.step(
            numbers,
            Primitive::Permute { order: order.iter().map(|name| name.as_str().into()).collect() },
        )
    }

    /// Splits by a condition that is written in terms of some sizes.
    pub fn split<const N: usize>(
        &mut self,
        numbers: &[usize],
        level: usize,
        sizes: [&Factor; N],
        condition: impl Fn(&[String; N]) -> String,
    ) -> Option<Created> {
        let (lines, plain) =
            (self.lines.len(), condition(&sizes.map(|size| size.value.to_string())));
        let created = self.step(
            numbers,
            Primitive::Split { target: at_level(level), condition: plain.clone() },
        )?;
        if let Some(line) = self.lines.get_mut(lines) {
            let open = condition(&sizes.map(|size| format!("${{{size}}}")));
            *line = line.replace(&format!("{plain:?}"), &format!("`{open}`"));
        }
        Some(created)
    }
}

/// The loop at a level, counted from 0.
pub fn at_level(level: usize) -> LoopRef {
    LoopRef::Level(level as i64 + 1)
}

/// The product of factors, which prints as one.
pub fn product(factors: &[&Factor]) -> Factor {
    let shown =
        factors.iter().filter(|factor| factor.formula.is_some() || factor.value != 1).join(" * ");
    Factor {
        value: factors.iter().map(|factor| factor.value).product(),
        formula: Some(shown).filter(|shown| !shown.is_empty()),
    }
}

/// A number that is no parameter.
pub fn fixed(value: usize) -> Factor {
    (value as i64).into()
}

/// Sizes on both sides of `default`, up to four times off.
pub fn near(default: usize) -> impl Iterator<Item = usize> {
    [2, 4, 6, 8, 12, 16, 24, 32].into_iter().map(move |eighths| default * eighths / 8)
}

/// "statement 3", or "statements 3, 4".
pub fn statements(numbers: &[usize]) -> String {
    format!(
        "Statement{} {}",
        if numbers.len() > 1 { "s" } else { "" },
        numbers.iter().sorted().join(", ")
    )
}
