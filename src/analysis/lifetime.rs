//! Temporaries: variables whose values do not flow from one iteration, or one nest, to the next.

use std::ops::Range;

use itertools::Itertools;

use super::dependence::runs_before;
use crate::ir::{Access, Condition, Reference, Region, Storage, VariableId};
use crate::isl::Result;

/// Statements that only read what they themselves wrote to a variable, in the same iteration of
/// their outer loops. Each such iteration could as well have a variable of its own.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Lifetime {
    /// The statements.
    pub statements: Range<usize>,
    /// How many outer loops carry no value.
    pub depth: usize,
}

/// The variable's lifetimes. A statement in none of them needs the variable itself.
pub(super) fn lifetimes(region: &Region, variable: VariableId) -> Result<Vec<Lifetime>> {
    let uses = region.statements.iter().map(|statement| {
        let mut references = statement.action.references();
        references.retain(|reference| reference.access.variable == variable);
        references
    });
    let search = Search { region, uses: uses.collect() };
    let Some((first, last)) = search.users(0..region.statements.len()).minmax().into_option()
    else {
        return Ok(Vec::new());
    };
    let mut found = Vec::new();
    if let Storage::Local { depth, .. } = region[variable].storage {
        // Its declaration vouches for what conditional writes leave unproved.
        let depth = depth.min(region.schedule.shared(first, last));
        let unproved = search.cut(first..last + 1, depth, &mut found)?;
        found.extend(unproved.map(|statements| Lifetime { statements, depth }));
    } else if search.may_be_temporary(variable) {
        let reads_input = search.cut(first..last + 1, 0, &mut found)?.is_some();
        if reads_input && region[variable].outlives {
            found.clear();
        }
    }
    Ok(found)
}

struct Search<'a> {
    region: &'a Region,
    /// Each statement's references to the variable.
    uses: Vec<Vec<Reference<'a>>>,
}

impl Search<'_> {
    fn users(&self, span: Range<usize>) -> impl DoubleEndedIterator<Item = usize> {
        span.filter(|&statement| !self.uses[statement].is_empty())
    }

    /// A buffer needs known cells, and a last value needs a known last write. An array is worth a
    /// look only if some loop overwrites it.
    fn may_be_temporary(&self, variable: VariableId) -> bool {
        let declared = &self.region[variable];
        let is_traceable = |reference: &Reference| {
            reference.access.cell().is_some()
                && (reference.certain || !reference.writes || !declared.outlives)
        };
        let overwrites = |(statement, references): (usize, &Vec<Reference>)| {
            let depth = self.region.schedule.leaves[statement].depth();
            references.iter().filter(|write| write.writes).any(|write| {
                let updates =
                    references.iter().any(|read| !read.writes && read.access == write.access);
                !updates
                    && (declared.rank() == 0 || (0..depth).any(|level| !write.access.uses(level)))
            })
        };
        self.uses.iter().flatten().all(is_traceable) && self.uses.iter().enumerate().any(overwrites)
    }

    /// Cuts a body at `depth` into the shortest lifetimes, from the end. Gives back the statements
    /// at its start that read values from before, if there are any.
    fn cut(
        &self,
        body: Range<usize>,
        depth: usize,
        found: &mut Vec<Lifetime>,
    ) -> Result<Option<Range<usize>>> {
        let mut end = body.end;
        for branch in self.region.schedule.branches(body.clone(), depth).into_iter().rev() {
            if self.users(branch.clone()).next().is_none()
                || !self.is_closed(branch.start..end, depth)?
            {
                continue;
            }
            let is_one_loop = self.users(branch.end..end).next().is_none()
                && self.region.schedule.leaves[branch.start].depth() > depth;
            if is_one_loop && self.is_closed(branch.clone(), depth + 1)? {
                let unproved = self.cut(branch.clone(), depth + 1, found)?;
                found.extend(unproved.map(|statements| Lifetime { statements, depth: depth + 1 }));
            } else {
                found.push(Lifetime { statements: branch.start..end, depth });
            }
            end = branch.start;
        }
        Ok(self.users(body.start..end).next().map(|_| body.start..end))
    }

    /// Whether every read in `span` follows a write in it, in the same iteration of `depth` loops.
    fn is_closed(&self, span: Range<usize>, depth: usize) -> Result<bool> {
        for reader in self.users(span.clone()) {
            for read in self.uses[reader].iter().filter(|reference| !reference.writes) {
                if !self.is_fed(reader, read.access, span.clone(), depth)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    fn is_fed(
        &self,
        reader: usize,
        read: &Access,
        span: Range<usize>,
        depth: usize,
    ) -> Result<bool> {
        let (region, schedule) = (self.region, &self.region.schedule);
        let reader_depth = schedule.leaves[reader].depth();
        let mut unfed = region.domain(reader);
        let mut tried = Vec::new();
        // The nearest writer before the read most often settles it.
        for writer in self.users(span.start..reader).rev().chain(self.users(reader..span.end)) {
            let writes = self.uses[writer].iter().filter(|write| write.writes && write.certain);
            for write in
                writes.filter(|write| write.access.cell().is_some() && read.cell().is_some())
            {
                let levels = depth..=schedule.shared(reader, writer);
                let earlier =
                    levels.map(|level| runs_before(region, writer, reader, level, reader_depth, 0));
                let feeds = region.domain(writer).shift_levels(0, reader_depth)
                    & read.may_meet(write.access, reader_depth)
                    & Condition::any(earlier);
                if tried.contains(&feeds) {
                    continue;
                }
                unfed = unfed.minus(&feeds.project(reader_depth)?)?;
                if !unfed.is_satisfiable()? {
                    return Ok(true);
                }
                tried.push(feeds);
            }
        }
        Ok(!unfed.is_satisfiable()?)
    }
}
