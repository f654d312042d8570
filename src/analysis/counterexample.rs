//! The evidence for a refusal: two iterations, at small sizes, that a schedule gets wrong.

use itertools::Itertools;

use super::legality::Violation;
use crate::ir::{Access, Affine, Condition, Leaf, Names, Point, Region, Schedule, Subscript, Term};
use crate::isl::{Error, Result};

/// How a schedule gets two iterations wrong. Levels are those of the schedule.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    /// It runs the second before the first.
    Reversed,
    /// It does so if they fall in one group of the jammed or vectorised loop at this level.
    Grouped(usize),
    /// It may give them to different threads of the loop at this level.
    Parallel(usize),
    /// The loop at this level follows a curve, which may visit them in either order.
    Curved(usize),
    /// The first uses a copy, made before the loop at this level, and the second the array.
    Copied(usize),
}

/// One access by one instance of a statement.
#[derive(Debug, Clone, PartialEq)]
pub struct Instance {
    /// The statement's position in the region.
    pub statement: usize,
    /// The values of its counters.
    pub counters: Vec<i64>,
    /// The cell, with the counters and sizes filled in.
    pub cell: Access,
    /// Whether it writes the cell.
    pub writes: bool,
}

/// Two accesses to one cell that a schedule gets wrong.
#[derive(Debug, Clone, PartialEq)]
pub struct Counterexample {
    /// The parameters that matter.
    pub sizes: Point,
    /// The access that the source makes first, unless the fault is a copy's.
    pub first: Instance,
    /// The other.
    pub second: Instance,
    /// What goes wrong.
    pub fault: Fault,
    /// The name of the loop that the fault speaks of.
    loop_name: String,
}

impl Counterexample {
    /// Picks a small example.
    pub fn of(violation: &Violation, schedule: &Schedule) -> Result<Self> {
        let point = smallest(&violation.pairs)?;
        let sizes = Point { parameters: point.parameters.clone(), levels: Vec::new() };
        let instance = |leaf: &Leaf, shift, access: &Access, writes| {
            let counters =
                leaf.counters.iter().map(|counter| counter.shift_levels(0, shift).evaluate(&point));
            let at = Point { levels: counters.collect(), ..sizes.clone() };
            let cell = access.map(&|position| position.evaluate(&at).into());
            Instance { statement: leaf.statement, counters: at.levels, cell, writes }
        };
        let ((from, first, first_writes), (to, second, second_writes)) =
            (&violation.first, &violation.second);
        let source = &schedule.leaves[*from];
        Ok(Self {
            first: instance(source, 0, first, *first_writes),
            second: instance(&schedule.leaves[*to], source.depth(), second, *second_writes),
            loop_name: match violation.fault {
                Fault::Reversed => String::new(),
                Fault::Grouped(level)
                | Fault::Parallel(level)
                | Fault::Curved(level)
                | Fault::Copied(level) => source.loops[level].name.clone(),
            },
            fault: violation.fault,
            sizes,
        })
    }

    /// The example in one sentence.
    pub fn describe(&self, region: &Region) -> String {
        let sizes = self
            .sizes
            .parameters
            .iter()
            .map(|(&number, value)| format!("{} = {value}", region.names(0).parameter(number)));
        let sizes = if self.sizes.parameters.is_empty() {
            String::new()
        } else {
            format!("with {}, ", sizes.format(", "))
        };
        let is_one_statement = self.first.statement == self.second.statement;
        let who = |instance: &Instance| {
            let loops = &region.schedule.leaves[instance.statement].loops;
            let counters = loops
                .iter()
                .zip(&instance.counters)
                .map(|(each, value)| format!("{}={value}", each.name))
                .join(", ");
            match (is_one_statement, counters.is_empty()) {
                (true, _) => format!("iteration ({counters})"),
                (false, true) => format!("statement {}", instance.statement),
                (false, false) => format!("statement {} at ({counters})", instance.statement),
            }
        };
        let verb = |instance: &Instance| if instance.writes { "writes" } else { "reads" };
        let cell = |instance: &Instance| region.names(instance.statement).access(&instance.cell);
        let is_computed = |instance: &Instance| {
            instance.cell.subscripts.iter().any(|each| matches!(each, Subscript::Computed(_)))
        };
        let other_cell = if is_computed(&self.first) || is_computed(&self.second) {
            format!("{}, which may be the same cell", cell(&self.second))
        } else {
            "it".to_owned()
        };
        let first =
            format!("{sizes}{} {} {}", who(&self.first), verb(&self.first), cell(&self.first));
        let second = format!("{} {} {other_cell}", who(&self.second), verb(&self.second));
        let name = &self.loop_name;
        match self.fault {
            Fault::Reversed if self.first.writes == self.second.writes => {
                format!("{first} before {second}; the new order swaps them")
            }
            Fault::Reversed => {
                format!("{first} before {second}; the new order {} first", verb(&self.second))
            }
            Fault::Grouped(_) => format!(
                "{first} before {second}; running iterations of {name} together can swap them"
            ),
            Fault::Parallel(_) => {
                format!("{first} before {second}; threads of {name} could run them at once")
            }
            Fault::Curved(_) => {
                format!("{first} before {second}; the curve of {name} could swap them")
            }
            Fault::Copied(_) => {
                format!("{first} in the copy, and in the same run of {name}, {second} in the array")
            }
        }
    }
}

/// A point whose values are all small, and not negative if they need not be.
fn smallest(pairs: &Condition) -> Result<Point> {
    let symbols: Vec<Term> =
        pairs.values().into_iter().flat_map(Affine::symbols).unique().cloned().collect();
    let boxed = |low: i64, high: i64| {
        Condition::all(
            symbols.iter().map(|symbol| Condition::within(low, &symbol.clone().into(), high)),
        ) & pairs
    };
    let limits = [2, 3, 4, 6, 10, 20, 50, 100, 300, 1000, 10_000];
    let boxes = limits.into_iter().flat_map(|limit| [boxed(0, limit), boxed(-limit, limit)]);
    for candidate in boxes.chain([pairs.clone()]) {
        if let Some(point) = candidate.sample()? {
            return Ok(point);
        }
    }
    Err(Error::Failed("a set that is not empty has no point".into()))
}
