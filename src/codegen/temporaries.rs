//! Gives each lifetime of a temporary as much storage as the new order needs: a register where it
//! stays within one iteration, and else a buffer over the iterations that are alive at once.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::Result;
use super::program::{Effect, Home, Program, Side};
use super::window::{self, Window};
use crate::analysis::{Dependences, Lifetime};
use crate::ir::{
    Access, Action, Affine, Condition, Expr, Leaf, Loop, Storage, Subscript, VariableId,
};

/// Privatises the variables that nothing reads afterwards, and those in `overwritten`, whose cells
/// the new order would reuse too early. Gives the variables that have moved.
pub fn privatise(
    program: &mut Program,
    dependences: &Dependences,
    overwritten: &BTreeSet<VariableId>,
) -> Result<BTreeSet<VariableId>> {
    let mut moved = BTreeSet::new();

    for (variable, declared) in program.region.each_variable() {
        if declared.outlives && !overwritten.contains(&variable) {
            continue;
        }
        for lifetime in dependences.lifetimes(variable)? {
            for temporary in Temporary::all(program, variable, lifetime) {
                for piece in temporary.pieces(program)? {
                    piece.store(program, dependences)?;
                    moved.insert(variable);
                }
            }
        }
    }
    Ok(moved)
}

/// Which of the first `count` counters picks the lanes, in the deepest use that has other cells in
/// each lane. It is none if a subscript does.
fn lane_counter(program: &Program, uses: &[(usize, &Access)], count: usize) -> Option<usize> {
    let in_vectors = uses.iter().filter_map(|&(task, access)| {
        let leaf = program.leaf(task);
        let level = leaf.loops.iter().position(|each| each.lanes > 1)?;
        let counter = (0..count).rfind(|&at| leaf.counters[at].uses(level));
        (counter.is_some() || access.uses(level))
            .then(|| (leaf.depth(), counter.filter(|_| !access.uses(level))))
    });
    in_vectors.max_by_key(|(depth, _)| *depth)?.1
}

#[derive(Clone)]
struct Temporary<'a> {
    variable: VariableId,
    /// Its one cell, in an array that has only constant subscripts and so is a row of scalars.
    only: Option<Access>,
    /// The dimensions of any other local array.
    whole: &'a [Affine],
    /// How many counters tell its instances apart.
    counters: usize,
    /// The one of them that vectors run along, which is a buffer's last dimension.
    lanes: Option<usize>,
    /// In textual order.
    tasks: Vec<usize>,
}

/// Where a leaf touches a temporary: the counters that tell its instances apart, then the
/// subscripts. A local array is kept whole, so its subscripts are left out.
#[derive(PartialEq, Eq, Hash, Clone)]
struct Touch {
    domain: Condition,
    depth: usize,
    cell: Vec<Affine>,
}

impl Touch {
    /// The pairs of iterations, of this leaf and then the other, that touch one cell.
    fn meets(&self, other: &Self) -> Condition {
        let later = other.cell.iter().map(|position| position.shift_levels(0, self.depth));
        Condition::pairwise_equal(&self.cell, &later.collect_vec())
            & &self.domain
            & other.domain.shift_levels(0, self.depth)
    }
}

impl<'a> Temporary<'a> {
    fn all(program: &Program<'a>, variable: VariableId, lifetime: &Lifetime) -> Vec<Self> {
        let tasks = (0..program.originals)
            .filter(|&task| lifetime.statements.contains(&program.leaf(task).statement));
        let uses = tasks.flat_map(|task| {
            program.references(task).into_iter().map(move |each| (task, each.access))
        });
        let uses = uses.filter(|(_, access)| access.variable == variable).collect_vec();
        let is_fixed = |access: &Access| {
            access.cell().is_some_and(|cell| cell.iter().all(|at| at.as_constant().is_some()))
        };
        let is_scalars = uses.iter().all(|(_, access)| is_fixed(access));
        let whole = match &program.region[variable].storage {
            Storage::Local { extents, .. } if !is_scalars => &extents[..],
            _ => &[],
        };
        let cells = uses.iter().map(|&(_, access)| is_scalars.then_some(access)).unique();
        let each = cells.map(|only| {
            let users = uses
                .iter()
                .copied()
                .filter(|(_, access)| only.is_none_or(|only| only == *access))
                .collect_vec();
            let tasks = users.iter().map(|(task, _)| *task).dedup().collect_vec();
            let (counters, lanes) = (lifetime.depth, lane_counter(program, &users, lifetime.depth));
            Self { variable, only: only.cloned(), whole, counters, lanes, tasks }
        });
        each.collect()
    }

    fn owns(&self, access: &Access) -> bool {
        access.variable == self.variable && self.only.as_ref().is_none_or(|only| only == access)
    }

    /// Where loops were split, the copies of its statements that share no value with the others.
    fn pieces(self, program: &Program) -> Result<Vec<Self>> {
        if self.tasks.iter().map(|&task| program.leaf(task).statement).all_unique() {
            return Ok(vec![self]);
        }
        let mut pieces: Vec<Self> = Vec::new();
        for &task in &self.tasks {
            let mut own = Self { tasks: vec![task], ..self.clone() };
            let touches = own.touches(program);
            for other in std::mem::take(&mut pieces) {
                let others = other.touches(program);
                let pairs = touches.iter().cartesian_product(&others);
                let meetings = pairs.map(|(a, b)| a.meets(b).is_satisfiable());
                if meetings.process_results(|mut each| each.contains(&true))? {
                    own.tasks.extend(other.tasks);
                } else {
                    pieces.push(other);
                }
            }
            own.tasks.sort_unstable();
            pieces.push(own);
        }
        Ok(pieces)
    }

    fn cell_of(&self, leaf: &Leaf, access: &Access) -> Vec<Affine> {
        let counters = leaf.counters[..self.counters].iter().cloned();
        let subscripts = access.cell().filter(|_| self.whole.is_empty());
        counters.chain(subscripts.unwrap_or_default()).collect()
    }

    /// A buffer's extents or subscripts, with that of the lanes moved to the end.
    fn lanes_last<T>(&self, windows: &[Window], mut dimensions: Vec<T>) -> Vec<T> {
        if let Some(lanes) = self.lanes.filter(|&lanes| !windows[lanes].is_point()) {
            dimensions[windows[..lanes].iter().filter(|it| !it.is_point()).count()..]
                .rotate_left(1);
        }
        dimensions
    }

    fn touches(&self, program: &Program) -> Vec<Touch> {
        let each = self.tasks.iter().flat_map(|&task| {
            let (leaf, references) = (program.leaf(task), program.references(task).into_iter());
            references.filter(|each| self.owns(each.access)).map(|each| Touch {
                domain: leaf.domain.clone(),
                depth: leaf.depth(),
                cell: self.cell_of(leaf, each.access),
            })
        });
        each.unique().collect()
    }

    fn store(&self, program: &mut Program, dependences: &Dependences) -> Result<()> {
        let (declared, whole) = (&program.region[self.variable], self.whole);
        let touches = self.touches(program);
        let (first, last) = (self.tasks[0], self.tasks[self.tasks.len() - 1]);
        let loops = program.leaf(first).loops.clone();
        let mut level = private_levels(
            &touches,
            program.schedule.shared(program.position(first), program.position(last)),
        )?;
        let mut windows = windows_at(&touches, level, &declared.name)?;
        let is_register = whole.is_empty() && windows.iter().all(Window::is_point);
        // Only registers are repeated for the iterations that run together.
        if let Some(wide) =
            loops[..level].iter().position(|each| each.width() > 1).filter(|_| !is_register)
        {
            level = wide;
            windows = windows_at(&touches, level, &declared.name)?;
        }
        let home = if is_register {
            Home::Register { lanes: 1 }
        } else {
            let extents = window::reserve(program, &windows)
                .into_iter()
                .chain(whole.iter().map(Into::into))
                .collect_vec();
            Home::Buffer {
                extents: self.lanes_last(&windows, extents),
                per_thread: loops[..level].iter().any(|each| each.threads.is_some()),
            }
        };
        let private = program.add_symbol(self.variable, "own", declared.ty, home);
        if is_register {
            program.tasks[first].declares.push((level, private));
        }
        for &task in &self.tasks {
            let leaf = program.leaf(task).clone();
            let redirect = |access: Access| {
                if !self.owns(&access) {
                    return access;
                }
                let own = window::subscripts(&windows, &self.cell_of(&leaf, &access))
                    .into_iter()
                    .map(Subscript::Affine);
                let subscripts = own.chain(access.subscripts.into_iter().take(whole.len()));
                Access {
                    variable: private,
                    subscripts: self.lanes_last(&windows, subscripts.collect()),
                }
            };
            program.rewrite(task, |action| action.map_accesses(&redirect));
            if declared.outlives {
                for (target, instances) in dependences.last_writes(leaf.statement, self.variable)? {
                    let target = target.map(&|position| leaf.place(position));
                    if !self.owns(&target) {
                        continue;
                    }
                    let value = Expr::load(redirect(target.clone()), declared.ty);
                    let loops =
                        leaf.loops[level..].iter().map(|each| Loop::named(&each.name)).collect();
                    let domain = instances.substitute(&leaf.counters) & &leaf.domain;
                    program.add_leaf(
                        Side::After,
                        (last, level),
                        loops,
                        domain,
                        Effect::Do(Action::Assign { target, value }),
                    );
                }
            }
        }
        Ok(())
    }
}

/// How many of the first `shared` loops never touch a cell in two iterations.
fn private_levels(touches: &[Touch], shared: usize) -> Result<usize> {
    let mut private = shared;
    for [a, b] in touches.iter().array_combinations_with_replacement() {
        let meet = a.meets(b);
        for level in 0..private {
            if !meet
                .implies(&Condition::equal(Affine::level(level), Affine::level(a.depth + level)))?
            {
                private = level;
                break;
            }
        }
    }
    Ok(private)
}

fn windows_at(touches: &[Touch], level: usize, name: &str) -> Result<Vec<Window>> {
    let window = |dimension: usize| {
        let positions = touches.iter().map(|touch| (&touch.domain, touch.cell[dimension].clone()));
        Window::over(&positions.collect_vec(), level, name)
    };
    (0..touches[0].cell.len()).map(window).collect()
}
