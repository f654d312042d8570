//! A schedule as short C, for reading: its loops and statements, with what later passes would do
//! to them in comments.

use std::fmt::Write;

use itertools::Itertools;

use super::Result;
use super::program::{Effect, Program};
use super::scan::{Body, Item, scan};
use crate::ir::{Condition, Leaf, Loop, Names, Region, Schedule, unused_name};

/// The loops of a schedule, with each statement's number.
pub fn outline(region: &Region, schedule: &Schedule) -> Result<String> {
    let schedule = &with_shared_names(schedule);
    let program = Program::new(region, schedule);
    let mut outline = Outline { program: &program, schedule, text: String::new() };
    outline.body(&scan(&program)?, 0, 0);
    Ok(outline.text)
}

/// The schedule with one name for each loop, though the loops that were fused into it had several.
fn with_shared_names(schedule: &Schedule) -> Schedule {
    let (mut named, mut names) = (schedule.clone(), Vec::<String>::new());
    for leaf in &mut named.leaves {
        names.truncate(leaf.shared);
        for (level, each) in leaf.loops.iter_mut().enumerate() {
            if level == names.len() {
                names.push(unused_name(&each.name, |name| names.iter().any(|outer| outer == name)));
            }
            each.name.clone_from(&names[level]);
        }
    }
    named
}

struct Outline<'a> {
    program: &'a Program<'a>,
    schedule: &'a Schedule,
    text: String,
}

impl<'a> Outline<'a> {
    fn line(&mut self, indent: usize, text: &str) {
        writeln!(self.text, "{:width$}{text}", "", width = 2 * indent)
            .expect("a string takes any text");
    }

    fn first_leaf(&self, item: &Item) -> Option<&'a Leaf> {
        match item {
            Item::Task(task) => Some(&self.schedule.leaves[*task]),
            Item::Loop(each) => each.body.items.iter().find_map(|(_, item)| self.first_leaf(item)),
        }
    }

    fn body(&mut self, body: &Body, level: usize, indent: usize) {
        for (guard, item) in &body.items {
            let Some(leaf) = self.first_leaf(item) else { continue };
            let names = self.program.region.names_at(leaf);
            let is_guarded = *guard != Condition::TRUE;
            if is_guarded {
                self.line(indent, &format!("if ({})", names.condition(guard)));
            }
            let indent = indent + usize::from(is_guarded);
            match item {
                Item::Task(task) => {
                    if let Effect::Do(action) = &self.program.tasks[*task].effect {
                        self.line(
                            indent,
                            &format!("{}  // statement {}", names.action(action), leaf.number),
                        );
                    }
                }
                Item::Loop(each) => {
                    let (name, first, last) = (
                        names.level(level),
                        names.bound(&each.start(&each.first, &each.offset)),
                        names.bound(&each.last),
                    );
                    let step = if each.step == 1 {
                        format!("{name}++")
                    } else {
                        format!("{name} += {}", each.step)
                    };
                    let notes = self.notes(leaf, level, &each.mode);
                    self.line(
                        indent,
                        &format!("for ({name} = {first}; {name} <= {last}; {step}) {{{notes}"),
                    );
                    self.body(&each.body, level + 1, indent + 1);
                    self.line(indent, "}");
                }
            }
        }
    }

    fn notes(&self, leaf: &Leaf, level: usize, mode: &Loop) -> String {
        let name = |variable| &self.program[variable].name;
        let factors = [("lanes", mode.lanes), ("jam", mode.jam), ("unroll", mode.unroll)];
        let notes = (factors
            .iter()
            .filter(|(_, factor)| *factor > 1)
            .map(|(what, factor)| format!("{what} {factor}")))
        .chain(mode.threads.map(|_| "parallel".to_owned()))
        .chain(mode.curve.map(|_| "along a Hilbert curve".to_owned()))
        .chain(leaf.loops[level].hoists.then(|| "hoist".to_owned()))
        .chain(mode.pragmas.iter().map(|words| format!("#pragma {words}")))
        .chain(
            leaf.copies
                .iter()
                .filter(|copy| copy.level == level)
                .map(|copy| format!("copy {}", name(copy.variable))),
        )
        .chain(
            mode.prefetches.iter().map(|prefetch| format!("prefetch {}", name(prefetch.variable))),
        )
        .join(", ");
        if notes.is_empty() { notes } else { format!("  // {notes}") }
    }
}
