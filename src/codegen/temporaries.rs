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
            let is_user = |task: &usize| {
                lifetime.statements.contains(&program.leaf(*task).statement)
                    && program.references(*task).iter().any(|each| each.access.variable == variable)
            };
            let tasks = (0..program.originals).filter(is_user).collect_vec();
            if !tasks.is_empty() {
                Temporary { variable, lifetime, tasks }.store(program, dependences)?;
                moved.insert(variable);
            }
        }
    }
    Ok(moved)
}

struct Temporary<'a> {
    variable: VariableId,
    lifetime: &'a Lifetime,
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

impl Temporary<'_> {
    fn store(&self, program: &mut Program, dependences: &Dependences) -> Result<()> {
        let declared = &program.region[self.variable];
        let whole = match &declared.storage {
            Storage::Local { extents, .. } => &extents[..],
            _ => &[],
        };
        let cell_of = |leaf: &Leaf, access: &Access| {
            let subscripts = access.cell().filter(|_| whole.is_empty()).unwrap_or_default();
            [&leaf.counters[..self.lifetime.depth], &subscripts].concat()
        };
        let mut touches = Vec::new();
        for &task in &self.tasks {
            let leaf = program.leaf(task);
            for reference in
                program.references(task).iter().filter(|each| each.access.variable == self.variable)
            {
                touches.push(Touch {
                    domain: leaf.domain.clone(),
                    depth: leaf.depth(),
                    cell: cell_of(leaf, reference.access),
                });
            }
        }
        let touches = touches.into_iter().unique().collect_vec();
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
                extents,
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
                if access.variable != self.variable {
                    return access;
                }
                let own = window::subscripts(&windows, &cell_of(&leaf, &access))
                    .into_iter()
                    .map(Subscript::Affine);
                Access {
                    variable: private,
                    subscripts: own
                        .chain(access.subscripts.into_iter().take(whole.len()))
                        .collect(),
                }
            };
            program.rewrite(task, |action| action.map_accesses(&redirect));
            if declared.outlives {
                for (target, instances) in dependences.last_writes(leaf.statement, self.variable)? {
                    let target = target.map(&|position| leaf.place(position));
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
        let later = b.cell.iter().map(|position| position.shift_levels(0, a.depth)).collect_vec();
        let meet = Condition::pairwise_equal(&a.cell, &later)
            & &a.domain
            & b.domain.shift_levels(0, a.depth);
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
