//! Unrolls, jams and vectorises: repeats each statement for the iterations that run together.
//!
//! A test that differs among those iterations is carried down to the statements, where what is
//! known of the loops around settles it, or it becomes a branch or a mask.

use std::collections::HashMap;

use itertools::Itertools;

use super::code::{self, Code, Lanes, Phase, VectorAction};
use super::lanes::{Copy, Group, Groups};
use super::phases::stretches;
use super::program::{Effect, Home, Program};
use super::scan::{Body, Item, Loop};
use super::shuffles::transpose_blocks;
use super::{Error, Result, alignment, neighbours, slides};
use crate::ir::{Access, Action, Affine, Bound, Condition, VariableId};

const MOST_STATEMENTS: usize = 20_000;
const CACHE_LINE_BYTES: usize = 64;

pub fn expand(program: &mut Program, loops: &Body) -> Result<Vec<Code>> {
    let place = Place {
        facts: program.schedule.known.clone(),
        pending: Condition::TRUE,
        groups: Groups::default(),
        wavefront_margin: None,
    };
    let mut jammer = Jammer {
        program,
        registers: HashMap::new(),
        masks: Vec::new(),
        mask_count: 0,
        statements: 0,
    };
    jammer.body(loops, &place)
}

#[derive(Clone)]
struct Place {
    groups: Groups,
    /// What holds for the variables of the printed loops.
    facts: Condition,
    /// What each iteration in the groups must still be tested for.
    pending: Condition,
    /// How far the innermost loop is from its ends, if its lanes read each other's rows.
    wavefront_margin: Option<i64>,
}

/// The variables that stand for one register, and what was pending where they were declared.
struct Repeated {
    each: HashMap<Copy, VariableId>,
    groups: usize,
    pending: Condition,
}

struct Jammer<'a, 'b> {
    program: &'a mut Program<'b>,
    registers: HashMap<VariableId, Repeated>,
    /// For each loop around, the masks to declare at the top of its body.
    masks: Vec<Vec<(usize, Lanes, Condition)>>,
    mask_count: usize,
    statements: usize,
}

impl Jammer<'_, '_> {
    fn body(&mut self, body: &Body, place: &Place) -> Result<Vec<Code>> {
        let mut code = Vec::new();
        for &register in &body.registers {
            code.extend(self.declare(register, place));
        }
        let is_task = |(_, item): &(Condition, Item)| matches!(item, Item::Task(_));
        let continues = |(_, item): &(Condition, Item)| matches!(item, Item::Task(task) if !self.program.tasks[*task].starts_run);
        for run in body.items.chunk_by(|a, b| is_task(a) && continues(b)).collect_vec() {
            match run {
                [(guard, Item::Loop(each))] => code.extend(self.guarded_loop(guard, each, place)?),
                tasks => {
                    let mut run = self.run(tasks, place)?;
                    if let Some(margin) = place.wavefront_margin {
                        run = neighbours::hand_on(self.program, run, margin);
                    }
                    code.extend(transpose_blocks(self.program, run));
                }
            }
        }
        Ok(code)
    }

    fn declare(&mut self, register: VariableId, place: &Place) -> Vec<Code> {
        let (mut groups, mut pending) = (place.groups.clone(), place.pending.clone());
        if let Home::Partial { lanes, jam } = self.program[register].home {
            groups.each.push(Group { level: groups.unrolled.len(), step: 1, copies: jam, lanes });
            pending = Condition::TRUE;
        }
        let home = Home::Register { lanes: groups.lanes().map_or(1, |lanes| lanes.count) };
        let copies = groups.copies();
        let each = copies
            .iter()
            .map(|copy| self.program.repeat_symbol(register, copy, home.clone()))
            .collect_vec();
        let repeated = Repeated {
            each: copies.into_iter().zip(each.iter().copied()).collect(),
            groups: groups.each.len(),
            pending,
        };
        self.registers.insert(register, repeated);
        each.into_iter().map(Code::Declare).collect()
    }

    fn guarded_loop(&mut self, guard: &Condition, each: &Loop, place: &Place) -> Result<Vec<Code>> {
        let (varying, uniform) =
            place.groups.unsettled(guard, &place.facts)?.partition(|part| place.groups.vary(part));
        let uniform = uniform.map(&|value| place.groups.first(value));
        let level = place.groups.unrolled.len();
        let variable = Bound::from(Affine::level(level));
        let pending =
            each.first.at_most(&variable) & variable.at_most(&each.last) & varying & &place.pending;
        let lanes = Lanes { level, step: each.step, count: each.mode.lanes };
        let anchor = alignment::anchor(self.program, each, lanes);
        let early = if anchor.is_some() { lanes.count as i64 - 1 } else { 0 };
        let align = anchor.map(|cell| (cell.map(&|value| place.groups.first(value)), lanes));
        let slides = align.is_some()
            && place.pending == Condition::TRUE
            && slides::would_pay(self.program, each, lanes);
        let across =
            place.groups.lanes().filter(|outer| each.mode.jam >= outer.count && lanes.count == 1);
        let wavefront =
            across.and_then(|outer| neighbours::margin(self.program, each, level, outer));
        let margin = wavefront.or(slides.then_some(lanes.count as i64));
        let (first, stretches) = stretches(each, level, &place.groups, early, margin);
        let mut phases = Vec::new();
        for stretch in stretches {
            let facts = stretch.facts & uniform.convex_part() & &place.facts;
            if !facts.is_satisfiable()? {
                continue;
            }
            self.masks.push(Vec::new());
            let mut copies = Vec::new();
            for repeat in 0..stretch.unroll as i64 {
                let mut groups = place.groups.clone();
                groups.unrolled.push(repeat * stretch.group.extent());
                groups
                    .each
                    .extend(Some(stretch.group).filter(|group| group.copies * group.lanes > 1));
                let inner = Place {
                    pending: groups.unsettled(&pending, &facts)?,
                    facts: facts.clone(),
                    wavefront_margin: wavefront.filter(|_| stretch.has_margins),
                    groups,
                };
                let mut code = self.body(&each.body, &inner)?;
                if let Some((aligned, _)) = align.as_ref().filter(|_| stretch.has_margins) {
                    code = slides::slide(self.program, code, aligned);
                }
                if stretch.unroll > 1 && !each.body.registers.is_empty() {
                    copies.push(Code::Scope(code))
                } else {
                    copies.extend(code)
                }
            }
            let masks = self
                .masks
                .pop()
                .into_iter()
                .flatten()
                .map(|(number, lanes, test)| Code::Mask(number, lanes, test));
            let step = stretch.group.extent() * stretch.unroll as i64;
            phases.push(Phase { last: stretch.last, step, body: masks.chain(copies).collect() });
        }
        let mut each = code::Loop {
            curve: each.mode.curve,
            name: each.mode.name.clone(),
            first,
            align,
            threads: each.mode.threads,
            totals: each.mode.totals.clone(),
            pragmas: each.mode.pragmas.clone(),
            phases,
        };
        // Each thread finds its own buffers in the outermost body, which then holds more than a loop.
        let mut homes = self.program.symbols.iter().map(|symbol| &symbol.home);
        let has_buffers = homes.any(|home| matches!(home, Home::Buffer { per_thread: true, .. }));
        let most = if has_buffers { 0 } else { each.rectangular_depth(level) };
        each.threads.iter_mut().for_each(|threads| threads.joined = threads.joined.min(most));
        Ok(if each.phases.is_empty() {
            Vec::new()
        } else {
            vec![guarded(uniform, Code::Loop(each))]
        })
    }

    /// Consecutive statements, all of them for one copy before any for the next.
    fn run(&mut self, tasks: &[(Condition, Item)], place: &Place) -> Result<Vec<Code>> {
        let mut tested = Vec::new();
        for (guard, item) in tasks {
            if let Item::Task(task) = item {
                tested.push((*task, place.groups.unsettled(guard, &place.facts)? & &place.pending));
            }
        }
        let (mut code, mut lines) = (Vec::new(), Vec::new());
        for (copy, (task, test)) in place.groups.copies().into_iter().cartesian_product(&tested) {
            self.statements += 1;
            if self.statements > MOST_STATEMENTS {
                return Err(Error::TooLarge(MOST_STATEMENTS));
            }
            match self.program.tasks[*task].effect.clone() {
                Effect::Do(action) => {
                    let is_atomic = self.program.tasks[*task].is_atomic;
                    code.extend(self.statement((&action, is_atomic), test, &copy, place)?);
                }
                Effect::Prefetch(access) => {
                    let access = access.map(&|value| place.groups.in_copy(value, &copy));
                    let line = self.line_of(&access);
                    if !lines.contains(&line) {
                        lines.push(line);
                        code.push(Code::Prefetch(access));
                    }
                }
            }
        }
        Ok(code)
    }

    fn statement(
        &mut self,
        (action, is_atomic): (&Action, bool),
        test: &Condition,
        copy: &Copy,
        place: &Place,
    ) -> Result<Option<Code>> {
        let lanes = place.groups.lanes();
        let vector = lanes.map(|lanes| Group {
            level: lanes.level,
            step: lanes.step,
            copies: 1,
            lanes: lanes.count,
        });
        let one_copy = Groups { each: vector.into_iter().collect(), unrolled: Vec::new() };
        let in_copy = |value: &Affine| place.groups.in_copy(value, copy);
        let (masked, uniform) = one_copy
            .unsettled(&test.map(&in_copy), &place.facts)?
            .partition(|part| one_copy.vary(part));
        if !(uniform.clone() & &place.facts).is_satisfiable()? {
            return Ok(None);
        }
        let declared =
            action.as_assignment().and_then(|(target, _)| self.registers.get(&target.variable));
        let may_overwrite = declared.is_some_and(|register| {
            let unused = register.pending.map(&in_copy);
            masked.conjuncts().iter().all(|part| unused.conjuncts().contains(part))
        });
        let action = action.map(&in_copy).map_accesses(&|access| match self
            .registers
            .get(&access.variable)
        {
            Some(register) => Access::new(register.each[&copy[..register.groups]], []),
            None => access,
        });
        let Some(lanes) = lanes else {
            let atomic =
                is_atomic.then(|| Code::atomic(&action).expect("only reductions are atomic"));
            return Ok(Some(guarded(uniform, atomic.unwrap_or(Code::Scalar(action)))));
        };
        let may_be_empty = !place.facts.implies(&masked)?;
        let mask = (masked != Condition::TRUE).then(|| self.mask(lanes, masked));
        Ok(Some(guarded(
            uniform,
            Code::Vector(VectorAction { action, lanes, mask, may_be_empty, may_overwrite }),
        )))
    }

    /// The number of a mask, declared as far out as it can be.
    fn mask(&mut self, lanes: Lanes, test: Condition) -> usize {
        let declared = &mut self.masks[test.depth() - 1];
        if let Some((number, ..)) = declared.iter().find(|(_, _, other)| *other == test) {
            return *number;
        }
        self.mask_count += 1;
        declared.push((self.mask_count, lanes, test));
        self.mask_count
    }

    /// Equal for cells so near that one prefetch serves both.
    fn line_of(&self, access: &Access) -> Access {
        let cells = (CACHE_LINE_BYTES / self.program[access.variable].ty.bytes()) as i64;
        access
            .split_offset()
            .map_or(access.clone(), |(start, offset)| start.moved(offset.div_euclid(cells)))
    }
}

fn guarded(test: Condition, code: Code) -> Code {
    if test == Condition::TRUE { code } else { Code::If(test, vec![code]) }
}
