//! Nests in which every array is reused along some loop, as in a matrix product.
//!
//! Each uniformly generated set gets a level of its own, in order of its reuse. The sum, which is
//! read and written, gets the registers. The operands that are broadcast along a row get L1. Those
//! that are loaded as vectors get L2, in panels as wide as the register tile.

use itertools::Itertools;

use super::cells::Cell;
use super::plan::{Packing, Part, Plan, at_level, fixed, near, product, statements};
use super::register_tile::{Needs, ROWS};
use super::roles::{Roles, body_cells, lanes, panel_dimension, split_target};
use super::trips::is_ragged;
use crate::analysis::folded_parts;
use crate::ir::Leaf;
use crate::transform::{CopyOptions, Factor, Primitive};

/// The register tile and the cache blocks, as parameters.
struct Blocks {
    rows: Factor,
    vectors: Factor,
    /// The register tile's width.
    width: Factor,
    /// The length of a block of the outermost sum, if it is cut.
    depth: Option<Factor>,
    /// How many panels make a block.
    panels: Factor,
}

struct Contraction<'a, 'b> {
    leaf: &'a Leaf,
    members: Vec<usize>,
    /// Whether no member lies outside the sums.
    is_perfect: bool,
    roles: Roles,
    target: &'a Cell<'b>,
    /// The operands that are loaded as vectors, and those that are broadcast.
    loaded: Vec<&'a Cell<'b>>,
    broadcast: Vec<&'a Cell<'b>>,
    trips: Vec<usize>,
    lanes: usize,
}

/// Plans the loop that `part` is, whose other statements only start and finish `heavy`'s sum.
pub fn plan<'a>(before: &Plan<'a>, part: Part, heavy: usize) -> Option<Plan<'a>> {
    let leaf = before.leaf(heavy);
    let roles = Roles::of(before, leaf, part.top)?;
    let cells = body_cells(before, leaf)?;
    let (target, operands) = split_target(&cells)?;
    let summed =
        operands.into_iter().filter(|cell| roles.sums.iter().any(|&level| cell.access.uses(level)));
    let (loaded, broadcast) = summed.partition(|cell| cell.access.uses(roles.column));
    let trips = before.context.trips.of(leaf).iter().map(|&trips| trips as usize).collect();
    let nest = Contraction {
        leaf,
        members: before.numbers(part),
        is_perfect: before.leaves(part).iter().all(|member| member.depth() == leaf.depth()),
        roles,
        target,
        loaded,
        broadcast,
        trips,
        lanes: lanes(before, leaf),
    };
    let mut plan = before.clone();
    nest.arrange(&mut plan, part.top)?;
    plan.if_legal(part)
}

impl Contraction<'_, '_> {
    fn name(&self, level: usize) -> &str {
        &self.leaf.loops[level].name
    }

    fn spell(&self, plan: &Plan, cells: &[&Cell]) -> String {
        cells.iter().map(|cell| plan.spell(cell)).join(" and ")
    }

    fn arrange(&self, plan: &mut Plan, top: usize) -> Option<()> {
        let (roles, members) = (&self.roles, &self.members[..]);
        let (row, column) = (self.name(roles.row), self.name(roles.column));
        let panel_in_l1 = plan.context.style.packing == Packing::PanelInL1;
        self.explain(plan, panel_in_l1);
        let blocks = self.blocks(plan, panel_in_l1);

        let sums = if self.is_perfect { &roles.sums[..] } else { &[] };
        let order =
            [&roles.outer[0], &roles.outer[1], &[roles.row, roles.column][..], sums].concat();
        plan.permute(
            members,
            &order.iter().map(|&level| self.name(level).to_owned()).collect_vec(),
        )?;
        let first_row = self.name(roles.outer[1].first().copied().unwrap_or(roles.row));
        let column_block = plan.tile(
            members,
            column,
            product(&[&blocks.panels, &blocks.width]),
            first_row.into(),
        )?;
        if let Some(depth) = &blocks.depth {
            let is_batch =
                |level: &&usize| self.broadcast.iter().any(|cell| cell.access.uses(**level));
            let batches = roles.outer[0].iter().take_while(is_batch).count();
            plan.tile(members, self.name(roles.sums[0]), depth.clone(), at_level(top + batches))?;
        }
        let copied = self
            .broadcast
            .iter()
            .filter_map(|cell| Some((*cell, self.row_copy(plan, cell, &blocks)?)))
            .collect_vec();
        let mut first_row = first_row.to_owned();
        let mut row_copy_at = column_block;
        if panel_in_l1 || !copied.is_empty() {
            let in_l3 = !panel_in_l1 && roles.outer[1].is_empty();
            let strips = if in_l3 { 256 } else { 16 };
            let strips = plan.knob(&format!("{row}_strips"), strips, near(strips));
            let row_block = plan.tile(
                members,
                row,
                product(&[&strips, &blocks.rows]),
                if in_l3 { &row_copy_at } else { row }.into(),
            )?;
            if !in_l3 && first_row == row {
                first_row = row_block;
            }
            if !in_l3 {
                row_copy_at = row.to_owned();
            }
        }
        let level_of = |plan: &Plan, name: &str| plan.leaf(self.leaf.number).level_of(name);
        let (column_copy_at, row_copy_at) =
            (level_of(plan, &first_row)?, level_of(plan, &row_copy_at)?);
        plan.tile(
            members,
            column,
            blocks.width.clone(),
            if panel_in_l1 { row } else { column }.into(),
        )?;
        if copied.iter().any(|(_, options)| options.panel.is_some()) {
            plan.tile(members, row, blocks.rows.clone(), row.into())?;
        }
        let panels = self
            .loaded
            .iter()
            .filter_map(|cell| Some((*cell, self.column_copy(plan, cell, &blocks)?)))
            .collect_vec();
        for (level, copies) in [(row_copy_at, copied), (column_copy_at, panels)] {
            for (cell, options) in copies {
                let array = plan.spell(cell);
                // A reference that cannot be copied is read in place.
                plan.step(
                    &[cell.leaf.number],
                    Primitive::DataCopy { target: at_level(level), array, options },
                );
            }
        }
        plan.step(members, Primitive::UnrollAndJam { target: row.into(), factor: blocks.rows })?;
        plan.step(members, Primitive::Vectorize { target: column.into(), lanes: None })?;
        plan.step(
            members,
            Primitive::UnrollAndJam { target: column.into(), factor: blocks.vectors },
        )?;
        if !self.target.written_as.subscripts.is_empty()
            && self.trips[roles.column] > blocks.width.value as usize
            && !self.fits(plan, self.target, 1)
        {
            let array = plan.region()[self.target.access.variable].name.clone();
            let (target, distance) =
                if panel_in_l1 { (row, fixed(6)) } else { (column, blocks.width) };
            plan.step(
                &[self.leaf.number],
                Primitive::Prefetch { target: target.into(), array, distance },
            )?;
        }
        Some(())
    }

    fn explain(&self, plan: &mut Plan, panel_in_l1: bool) {
        let (row, column) = (self.name(self.roles.row), self.name(self.roles.column));
        let sums = self.roles.sums.iter().map(|&level| self.name(level)).join(", ");
        plan.heading(format!("{}: a contraction over {sums}.", statements(&self.members)));
        plan.note(format!(
            "Registers: {}, which is read and written all along {sums}.",
            self.spell(plan, &[self.target])
        ));
        let mut cached = [(&self.broadcast, column), (&self.loaded, row)];
        if panel_in_l1 {
            cached.reverse();
        }
        for (level, (cells, along)) in (1..).zip(cached).filter(|(_, (cells, _))| !cells.is_empty())
        {
            plan.note(format!(
                "L{level}: a block of {}, which is reused along {along}.",
                self.spell(plan, cells)
            ));
        }
    }

    fn blocks(&self, plan: &mut Plan, panel_in_l1: bool) -> Blocks {
        let (machine, roles) = (plan.context.machine, &self.roles);
        let (loads, bytes) = (self.loaded.len().max(1), self.target.bytes);
        let registers = machine.vector_registers;
        let needs = Needs {
            rows: self.trips[roles.row],
            columns: self.trips[roles.column],
            is_ragged: is_ragged(self.leaf, roles.row.min(roles.column)),
            lanes: self.lanes,
            loaded: loads,
            broadcast: self.broadcast.len(),
        };
        let (rows, vectors) = needs.tile(registers);
        let rows = plan.knob(&format!("{}_rows", self.name(roles.row)), rows, ROWS);
        let vectors =
            plan.knob(&format!("{}_vectors", self.name(roles.column)), vectors, [1, 2, 3, 4, 5, 6]);
        plan.limit(&product(&[&rows, &vectors]), registers - 3, "registers");
        let width = product(&[&vectors, &fixed(self.lanes)]);

        let (l1, l2) = (machine.cache(0).bytes, machine.cache(1).bytes);
        let inner_sums: usize = roles.sums[1..].iter().map(|&level| self.trips[level]).product();
        // A step of the outermost sum takes this much of L1, for the operands that live there.
        let resident = if panel_in_l1 {
            width.value as usize * loads * 3 / 2
        } else {
            rows.value as usize * self.broadcast.len().max(1) * 4
        };
        let depth = (l1 / (resident * bytes * inner_sums.max(1))).max(1);
        let depth = if depth > 16 { depth / 16 * 16 } else { depth };
        let is_cut =
            self.is_perfect && !plan.context.trips.is_short(self.leaf, roles.sums[0], depth * 2);
        let terms =
            if is_cut { depth.min(self.trips[roles.sums[0]]) } else { self.trips[roles.sums[0]] };
        let depth = is_cut
            .then(|| plan.knob(&format!("{}_block", self.name(roles.sums[0])), depth, near(depth)));
        let per_term = fixed(inner_sums.max(1) * loads * bytes);
        let panel_bytes = terms.max(1) * (width.value * per_term.value) as usize;
        let panels = (l2 / 2 / panel_bytes).clamp(1, 64);
        let panels =
            plan.knob(&format!("{}_panels", self.name(roles.column)), panels, near(panels));
        plan.limit(
            &product(&[depth.as_ref().unwrap_or(&fixed(terms)), &panels, &width, &per_term]),
            l2,
            "L2",
        );
        Blocks { rows, vectors, width, depth, panels }
    }

    /// Whether all that the nest touches of a reference fits in half of a cache.
    fn fits(&self, plan: &Plan, cell: &Cell, cache: usize) -> bool {
        let cells: f64 = (0..self.leaf.depth())
            .filter(|&level| cell.access.uses(level))
            .map(|level| self.trips[level] as f64)
            .product();
        cells * cell.bytes as f64 <= plan.context.machine.cache(cache).bytes as f64 / 2.0
    }

    /// Whether invariants are combined with the reference, which a copy would do only once.
    fn folds(&self, plan: &Plan, cell: &Cell) -> bool {
        let action = &plan.region().statements[cell.leaf.statement].action;
        let parts = folded_parts(plan.region(), action, cell.written_as);
        parts.iter().all_equal()
            && parts.iter().all(|part| part.as_load().is_none() && part.ty.bytes() <= cell.bytes)
    }

    /// A broadcast operand is copied to fold a factor in, or if each term is in another row.
    fn row_copy(&self, plan: &Plan, cell: &Cell, blocks: &Blocks) -> Option<CopyOptions> {
        let is_reused = self.trips[self.roles.column] > 2 * blocks.width.value as usize
            || self.folds(plan, cell);
        let innermost = *self.roles.sums.last()?;
        let is_scattered = cell.access.stride(innermost).is_none() && !self.fits(plan, cell, 1);
        let strip = panel_dimension(cell, self.roles.row).filter(|_| is_scattered);
        let options = CopyOptions {
            layout: strip.map(|dimension| cell.layout_ending_in(dimension)).unwrap_or_default(),
            panel: strip.map(|dimension| (dimension as i64 + 1, blocks.rows.clone())),
            // Rows a power of two apart would fight over cache sets.
            pad: strip.is_none().then(|| fixed(self.lanes)),
            fold: self.folds(plan, cell),
        };
        let pays = is_reused
            && (options.fold || strip.is_some())
            && plan.context.style.packing != Packing::Avoided;
        pays.then_some(options)
    }

    /// A vector operand is copied into panels if it must be gathered, or is large and reused.
    fn column_copy(&self, plan: &Plan, cell: &Cell, blocks: &Blocks) -> Option<CopyOptions> {
        let dimension = panel_dimension(cell, self.roles.column)?;
        let reuse: usize = self.roles.outer[1]
            .iter()
            .chain([&self.roles.row])
            .map(|&level| self.trips[level])
            .product();
        // Read in place, the sum's own array would keep the sum out of registers.
        let is_near =
            self.fits(plan, cell, 1) && cell.access.variable != self.target.access.variable;
        let is_wanted = plan.context.style.packing != Packing::Avoided
            && reuse >= if is_near { 16 } else { 4 } * blocks.rows.value as usize;
        let pays = cell.access.stride(self.roles.column) != Some(1)
            || (is_wanted && (!self.fits(plan, cell, 0) || self.folds(plan, cell)));
        pays.then(|| CopyOptions {
            layout: cell.layout_ending_in(dimension),
            panel: Some((dimension as i64 + 1, blocks.width.clone())),
            pad: None,
            fold: self.folds(plan, cell),
        })
    }
}
