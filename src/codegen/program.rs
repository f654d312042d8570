//! What the storage passes work on: a schedule whose leaves have effects of their own, and the
//! variables that those name.

use std::collections::{BTreeSet, HashMap};
use std::ops::{Index, Range};

use itertools::Itertools;

use crate::ir::{
    Access, Action, Affine, Bound, Condition, Expr, Leaf, Loop, Reference, Region, Schedule, Type,
    VariableId, unused_name,
};
use crate::isl;

/// What a leaf does, in terms of its levels.
#[derive(Debug, Clone)]
pub enum Effect {
    Do(Action),
    Prefetch(Access),
}

/// The work of one leaf. A leaf's `number` is its position in [`Program::tasks`].
#[derive(Debug, Clone)]
pub struct Task {
    pub effect: Effect,
    /// A task that a pass added runs only where its neighbours do in this many outer loops, so it
    /// has no say in their bounds.
    pub guest_levels: usize,
    /// Registers to declare in the body, at this depth, that holds the leaf.
    pub declares: Vec<(usize, VariableId)>,
    /// Whether all jammed copies finish the statements before it first, so that their chains overlap.
    pub starts_run: bool,
    /// Whether it is a reduction into cells that other threads update too.
    pub is_atomic: bool,
}

/// Where a variable lives.
#[derive(Debug, Clone, PartialEq)]
pub enum Home {
    /// It is the user's.
    User,
    /// A local scalar, or with several lanes a local vector.
    Register { lanes: usize },
    /// Registers for the lanes of the loop that follows the declaration, one for each of its vectors.
    Partial { lanes: usize, jam: usize },
    /// An array on the heap.
    Buffer { extents: Vec<Bound>, per_thread: bool },
}

#[derive(Debug, Clone)]
pub struct Symbol {
    pub name: String,
    pub ty: Type,
    pub home: Home,
    /// The user's variable whose values it holds.
    pub origin: VariableId,
}

pub struct Program<'a> {
    pub region: &'a Region,
    pub schedule: Schedule,
    pub tasks: Vec<Task>,
    /// How many of the tasks, from the first, are the region's statements.
    pub originals: usize,
    /// The region's variables, then the generated ones.
    pub symbols: Vec<Symbol>,
    /// Of the values that a nest may mention.
    names: BTreeSet<String>,
    repeated: HashMap<(VariableId, Vec<usize>), String>,
}

/// Which side of a loop or statement a new leaf goes on.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Before,
    After,
}

impl<'a> Program<'a> {
    pub fn new(region: &'a Region, schedule: &Schedule) -> Self {
        let task = |leaf: &Leaf| Task {
            effect: Effect::Do(
                region.statements[leaf.statement].action.map(&|value| leaf.place(value)),
            ),
            guest_levels: 0,
            is_atomic: false,
            declares: Vec::new(),
            starts_run: false,
        };
        let tasks = schedule.leaves.iter().map(task).collect();
        let mut schedule = schedule.clone();
        for (number, leaf) in schedule.leaves.iter_mut().enumerate() {
            leaf.number = number;
        }
        let symbols = region.each_variable().map(|(origin, variable)| Symbol {
            name: variable.name.clone(),
            ty: variable.ty,
            home: Home::User,
            origin,
        });
        let is_counter = |id| region.final_values.iter().any(|last| last.counter == id);
        let variables =
            region.each_variable().filter(|(id, _)| !is_counter(*id)).map(|(_, each)| &each.name);
        let names =
            region.parameters.iter().map(|each| &each.name).chain(variables).cloned().collect();
        Self {
            originals: schedule.leaves.len(),
            names,
            repeated: HashMap::new(),
            symbols: symbols.collect(),
            region,
            schedule,
            tasks,
        }
    }

    /// Whether a parameter or a variable has the name.
    pub fn names_a_value(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    /// A name for a loop inside those called `outer`: the user's own for a counter, which no macro
    /// has, or else one that is nobody's.
    pub fn loop_name(&self, wanted: &str, outer: &[String]) -> String {
        let region = self.region;
        let is_counter = region.schedule.leaves.iter().any(|leaf| leaf.level_of(wanted).is_some());
        unused_name(wanted, |name| {
            outer.iter().any(|outer| outer == name)
                || self.names_a_value(name)
                || (region.site.names.contains(name) && !(is_counter && name == wanted))
        })
    }

    /// Whether lanes can move between registers. gfortran would take them by way of memory.
    pub fn can_slide(&self) -> bool {
        self.region.site.fortran.is_none()
    }

    /// Whether the cell is a register with several lanes.
    pub fn is_vector(&self, access: &Access) -> bool {
        matches!(self[access.variable].home, Home::Register { lanes: 2.. })
    }

    /// Whether a value may differ between the lanes of the loop at `level`.
    pub fn varies(&self, expr: &Expr, level: usize) -> bool {
        let mut cells = expr.parts().into_iter().filter_map(Expr::as_load);
        expr.uses(level) || cells.any(|access| self.is_vector(access))
    }

    /// Reserves a name like `wanted`.
    pub fn fresh_name(&mut self, wanted: &str) -> String {
        let name = unused_name(wanted, |name| {
            self.names_a_value(name) || self.region.site.names.contains(name)
        });
        self.names.insert(name.clone());
        name
    }

    /// A new variable for values of `like`, named after it.
    pub fn add_symbol(
        &mut self,
        like: VariableId,
        suffix: &str,
        ty: Type,
        home: Home,
    ) -> VariableId {
        let name = self.fresh_name(&format!("{}_{suffix}", self[like].name));
        self.symbols.push(Symbol { name, ty, home, origin: self[like].origin });
        VariableId(self.symbols.len() - 1)
    }

    /// A variable like `register` for one copy of a jammed body. Bodies that are never in scope at
    /// once use the same names.
    pub fn repeat_symbol(
        &mut self,
        register: VariableId,
        copy: &[usize],
        home: Home,
    ) -> VariableId {
        let name = match self.repeated.get(&(register, copy.to_vec())) {
            _ if copy.is_empty() => self[register].name.clone(),
            Some(name) => name.clone(),
            None => self.fresh_name(&format!("{}_{}", self[register].name, copy.iter().join("_"))),
        };
        self.repeated.insert((register, copy.to_vec()), name.clone());
        self.symbols.push(Symbol { name, home, ..self[register].clone() });
        VariableId(self.symbols.len() - 1)
    }

    /// The domains that shape the loop at `level` around the leaf at this position.
    pub fn domains(&self, leaf: usize, level: usize) -> impl Iterator<Item = &Condition> {
        let leaves = self.schedule.leaves[self.schedule.span_of(leaf, level)].iter();
        leaves
            .filter(move |leaf| self.tasks[leaf.number].guest_levels <= level)
            .map(|leaf| &leaf.domain)
    }

    /// As [`Schedule::stride`] gave it before any task was added.
    pub fn stride(&self, leaf: usize, level: usize) -> isl::Result<(i64, Affine)> {
        Condition::any(self.domains(leaf, level).cloned()).stride(level)
    }

    /// The position of a task's leaf.
    pub fn position(&self, task: usize) -> usize {
        self.schedule.position(task)
    }

    pub fn leaf(&self, task: usize) -> &Leaf {
        &self.schedule.leaves[self.position(task)]
    }

    /// A task's reads and writes.
    pub fn references(&self, task: usize) -> Vec<Reference<'_>> {
        match &self.tasks[task].effect {
            Effect::Do(action) => action.references(),
            Effect::Prefetch(_) => Vec::new(),
        }
    }

    /// Changes what a task does.
    pub fn rewrite(&mut self, task: usize, change: impl FnOnce(&Action) -> Action) {
        if let Effect::Do(action) = &mut self.tasks[task].effect {
            *action = change(action);
        }
    }

    /// The leaves of the loop or statement that holds a task's leaf, in the body at depth `level`.
    pub fn branch(&self, task: usize, level: usize) -> Range<usize> {
        self.schedule.span_of(self.position(task), level)
    }

    /// Adds a nest of `loops` around `effect`, next to the branch at `level` that holds `anchor`.
    pub fn add_leaf(
        &mut self,
        side: Side,
        (anchor, level): (usize, usize),
        loops: Vec<Loop>,
        domain: Condition,
        effect: Effect,
    ) {
        let branch = self.branch(anchor, level);
        let first = &mut self.schedule.leaves[branch.start];
        let outer =
            first.loops[..level].iter().map(|each| Loop { prefetches: Vec::new(), ..each.clone() });
        let mut leaf = Leaf {
            number: self.tasks.len(),
            statement: first.statement,
            loops: outer.chain(loops).collect(),
            shared: level,
            domain,
            counters: Vec::new(),
            copies: Vec::new(),
        };
        if side == Side::Before {
            std::mem::swap(&mut leaf.shared, &mut first.shared);
        }
        self.schedule
            .leaves
            .insert(if side == Side::Before { branch.start } else { branch.end }, leaf);
        self.tasks.push(Task {
            effect,
            guest_levels: level,
            is_atomic: false,
            declares: Vec::new(),
            starts_run: false,
        });
    }
}

impl Index<VariableId> for Program<'_> {
    type Output = Symbol;

    fn index(&self, id: VariableId) -> &Symbol {
        &self.symbols[id.0]
    }
}
