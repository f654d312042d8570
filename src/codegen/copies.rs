//! Makes the buffers that `datacopy` asked for, with the loops that fill and drain them.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::Result;
use super::partials::neutral;
use super::program::{Effect, Home, Program, Side};
use super::window::{self, Window};
use crate::analysis::{CopiedReference, CopyGroup, Dependences, folded_parts, subtotal};
use crate::ir::{
    Access, Action, Affine, BinaryOp, Condition, Expr, Layout, Leaf, Loop, Schedule, Threads,
    VariableId,
};

/// The positions in `schedule` are the program's first tasks. A variable in `privatised` is in a
/// buffer already, and the reductions into one in `reordered` may be shared among threads.
pub fn make(
    program: &mut Program,
    (dependences, schedule): (&Dependences, &Schedule),
    privatised: &BTreeSet<VariableId>,
    reordered: &BTreeSet<VariableId>,
) -> Result<()> {
    for group in CopyGroup::all(program.region, schedule) {
        if !privatised.contains(&group.copy.variable) && !group.inside.is_empty() {
            let joins = subtotal(dependences, schedule, &group)
                .filter(|_| reordered.contains(&group.copy.variable));
            Buffer { joins, ..Buffer::new(program, schedule, &group)? }.install(program)?;
        }
    }
    Ok(())
}

/// A buffer's dimensions are the panel's number, if it has panels, and then the array's in the
/// layout's order. A *spot* is a cell's position in each of those.
struct Buffer<'a> {
    schedule: &'a Schedule,
    group: &'a CopyGroup<'a>,
    layout: Layout,
    id: VariableId,
    windows: Vec<Window>,
    /// The spot of each reference in the group.
    spots: Vec<Vec<Affine>>,
    /// What the buffer holds for the group's first reference.
    held: Expr,
    /// If it holds a thread's own totals, the operator that joins them to the array.
    joins: Option<BinaryOp>,
}

impl<'a> Buffer<'a> {
    fn new(
        program: &mut Program,
        schedule: &'a Schedule,
        group: &'a CopyGroup<'a>,
    ) -> Result<Self> {
        let (region, copy) = (program.region, &group.copy);
        let array = &region[copy.variable];
        let mut layout = copy.layout.clone();
        if layout.order.is_empty() {
            layout.order = (0..array.rank()).collect();
        }
        let leaf_of = |reference: &CopiedReference| &schedule.leaves[reference.leaf];
        let mut spots = Vec::new();
        for reference in &group.inside {
            let cell = placed(leaf_of(reference), reference.access);
            let panel = layout.panel.map(|panel| {
                panel_number(leaf_of(reference), &cell[panel.dimension], panel.width as i64)
            });
            spots.push(spot(&layout, &cell, panel.transpose()?));
        }
        let mut windows = Vec::new();
        for dimension in 0..spots[0].len() {
            let cut = layout
                .panel
                .filter(|panel| dimension > 0 && layout.order[dimension - 1] == panel.dimension);
            let positions = group
                .inside
                .iter()
                .zip(&spots)
                .map(|(each, spot)| (&leaf_of(each).domain, spot[dimension].clone()));
            windows.push(match cut {
                Some(panel) => Window::from_zero((panel.width as i64).into()),
                None => Window::over(&positions.collect_vec(), copy.level, &array.name)?,
            });
        }
        let mut extents = window::reserve(program, &windows);
        if let Some(row) = extents.last_mut() {
            *row = row.plus(layout.padding as i64);
        }
        let first = &group.inside[0];
        let action = &region.statements[leaf_of(first).statement].action;
        let folded =
            folded_parts(region, action, first.access).first().copied().filter(|_| copy.fold);
        let held = folded.cloned().unwrap_or_else(|| Expr::load(first.access.clone(), array.ty));
        let per_thread =
            leaf_of(first).loops[..copy.level].iter().any(|each| each.threads.is_some());
        let id = program.add_symbol(
            copy.variable,
            "copy",
            held.ty,
            Home::Buffer { extents, per_thread },
        );
        Ok(Self { schedule, group, layout, id, windows, spots, held, joins: None })
    }

    fn cell_at(&self, spot: &[Affine]) -> Access {
        Access::new(self.id, window::subscripts(&self.windows, spot))
    }

    /// What the buffer holds for a cell of the array.
    fn value_of(&self, cell: &Access) -> Expr {
        self.held.map_accesses(&|access| {
            if access.variable == cell.variable { cell.clone() } else { access }
        })
    }

    fn install(&self, program: &mut Program) -> Result<()> {
        let variable = self.group.copy.variable;
        for (reference, spot) in self.group.inside.iter().zip(&self.spots) {
            let old = Access::new(
                variable,
                placed(&self.schedule.leaves[reference.leaf], reference.access),
            );
            let (held, new) = (self.value_of(&old), self.cell_at(spot));
            program.rewrite(reference.leaf, |action| {
                if self.group.copy.fold {
                    action
                        .rewrite(&|part| (*part == held).then(|| Expr::load(new.clone(), held.ty)))
                } else {
                    action.map_accesses(&|access| if access == old { new.clone() } else { access })
                }
            });
        }
        self.transfer(program, Side::Before)?;
        self.transfer(program, Side::After)
    }

    /// What fills a cell of the buffer, or drains it.
    fn movement(&self, side: Side, array: Access, buffer: Access) -> Action {
        let ty = self.held.ty;
        if side == Side::Before {
            let start = self.joins.and_then(|operator| neutral(operator, ty));
            return Action::Assign {
                target: buffer,
                value: start.unwrap_or_else(|| self.value_of(&array)),
            };
        }
        let (own, total) = (Expr::load(buffer, ty), Expr::load(array.clone(), ty));
        let value =
            self.joins.map_or(own.clone(), |operator| Expr::binary(operator, total, own, ty));
        Action::Assign { target: array, value }
    }

    /// Adds the loops that copy what is read before the group's loop, or what is written after it.
    fn transfer(&self, program: &mut Program, side: Side) -> Result<()> {
        let (level, variable, rank) =
            (self.group.copy.level, self.group.copy.variable, self.layout.order.len());
        // A dimension of the array, or `None` for the panel's number.
        let mut order = (0..rank).map(Some).collect_vec();
        if let Some(panel) = self.layout.panel {
            order.insert(panel.dimension, None);
        }
        let index = |which| {
            order.iter().position(|each| *each == which).map(|at| Affine::level(level + at))
        };
        let cell = (0..rank).filter_map(|dimension| index(Some(dimension))).collect_vec();
        let spot = spot(&self.layout, &cell, index(None));
        let in_panel =
            self.layout.panel.zip(index(None)).map_or(Condition::TRUE, |(panel, number)| {
                Condition::in_block(&cell[panel.dimension], &number, panel.width as i64)
            });

        let mut footprints = Vec::new();
        for reference in
            self.group.inside.iter().filter(|each| each.writes == (side == Side::After))
        {
            let leaf = &self.schedule.leaves[reference.leaf];
            let touched = placed(leaf, reference.access)
                .iter()
                .map(|at| at.shift_levels(level, order.len()))
                .collect_vec();
            let touches = leaf.domain.shift_levels(level, order.len())
                & Condition::pairwise_equal(&cell, &touched)
                & &in_panel;
            footprints.push(touches.project(level + order.len())?);
        }

        let (array, buffer) = (Access::new(variable, cell), self.cell_at(&spot));
        let action = self.movement(side, array, buffer);
        let name = |which: &Option<usize>| {
            which.map_or("panel".to_owned(), |dimension| format!("at{}", dimension + 1))
        };
        let mut loops = order.iter().map(|which| Loop::named(name(which))).collect_vec();
        let users = self.schedule.leaves[self.group.span.clone()]
            .iter()
            .flat_map(|leaf| &leaf.loops[level..]);
        // A buffer that threads share is filled by them too.
        loops[0].threads = users.clone().any(|each| each.threads.is_some()).then(Threads::default);
        let row = self.layout.panel.filter(|panel| panel.dimension == self.layout.order[rank - 1]);
        let is_atomic = self.joins.is_some() && side == Side::After;
        let lanes = users.map(|each| each.lanes).max().filter(|_| !is_atomic).unwrap_or(1);
        // A vector that is wider than a panel would always be masked.
        let lanes = row.map_or(lanes, |panel| lanes.min(panel.width.next_power_of_two()));
        let level_of = |dimension| {
            order
                .iter()
                .position(|each| *each == Some(dimension))
                .expect("every dimension has a loop")
        };
        loops[level_of(self.layout.order[rank - 1])].lanes = lanes;
        if self.layout.order[rank - 1] != rank - 1 {
            // Square blocks, which are transposed in registers. The array is still read along rows.
            loops[level_of(rank - 1)].jam = lanes.min(16);
        }
        // Pieces may overlap where a cell copied twice is still right.
        let touched = Condition::any(footprints).simplified()?;
        for piece in if is_atomic { std::slice::from_ref(&touched) } else { touched.disjuncts() } {
            program.add_leaf(
                side,
                (self.group.inside[0].leaf, level),
                loops.clone(),
                piece.clone(),
                Effect::Do(action.clone()),
            );
            program.tasks.last_mut().expect("a task was added").is_atomic = is_atomic;
        }
        Ok(())
    }
}

fn placed(leaf: &Leaf, access: &Access) -> Vec<Affine> {
    access.map(&|position| leaf.place(position)).cell().expect("only affine references are copied")
}

fn spot(layout: &Layout, cell: &[Affine], panel_number: Option<Affine>) -> Vec<Affine> {
    let mut cell = cell.to_vec();
    if let Some((panel, number)) = layout.panel.zip(panel_number.clone()) {
        cell[panel.dimension] = cell[panel.dimension].clone() - number * panel.width as i64;
    }
    panel_number
        .into_iter()
        .chain(layout.order.iter().map(|&dimension| cell[dimension].clone()))
        .collect()
}

/// The panel that holds `position`: a loop's variable where the leaf is tiled to match.
fn panel_number(leaf: &Leaf, position: &Affine, width: i64) -> Result<Affine> {
    for candidate in Affine::levels(0..leaf.depth()) {
        if leaf.domain.implies(&Condition::in_block(position, &candidate, width))? {
            return Ok(candidate);
        }
    }
    Ok(position.floor_div(width))
}
