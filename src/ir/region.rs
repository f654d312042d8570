//! A region: statements, the variables they touch, and the order the user wrote them in.

use std::ops::Index;

use serde::{Deserialize, Serialize};

use super::{Affine, Condition, Schedule, Site, Statement, Switch, Type};

/// A stretch of the user's code that Tilewright may rewrite. No step changes it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Region {
    /// Unique in its file, and an identifier: the pragma's name for it, or else its function's,
    /// numbered from the second region on.
    pub name: String,
    /// Integers that the region does not change and that shape its loops, subscripts or arrays.
    pub parameters: Vec<Parameter>,
    /// The tests of scalars that steps have asked for.
    pub switches: Vec<Switch>,
    /// Every other value it touches.
    pub variables: Vec<Variable>,
    /// In source order.
    pub statements: Vec<Statement>,
    /// The source's order. The leaf at position `n` runs statement `n`, and each of its levels is
    /// that counter, or minus that counter if the loop falls. Their numbers may skip some.
    pub schedule: Schedule,
    /// What the parameters must satisfy for all this to describe the source: subscripts within
    /// their rows, no counter or bound that wraps. It is tested on entry.
    pub requirement: Condition,
    /// What the loops leave in counters that are read afterwards.
    pub final_values: Vec<FinalValue>,
    /// How it sits in the user's file.
    pub site: Site,
}

/// A symbolic size.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    /// An identifier, unique among parameters and variables, that is no macro. It is the user's own
    /// where that can be.
    pub name: String,
    /// The expression that gives it at the region: `n`, `g->rows`, `N`.
    pub spelling: String,
    /// Its value, where the source shows it. Code is right for other values too.
    pub value: Option<i64>,
}

impl Parameter {
    /// No parameter may be further from zero, so that generated bounds cannot overflow. The entry
    /// test sees to it.
    pub const LIMIT: i64 = 1 << 40;
}

/// A position in [`Region::variables`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct VariableId(pub usize);

/// A scalar or an array.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    /// As [`Parameter::name`].
    pub name: String,
    /// The expression that gives it at the region: `A`, `g->speed`.
    pub spelling: String,
    /// The type of each cell.
    pub ty: Type,
    /// Where its cells are.
    pub storage: Storage,
    /// Whether anything may read its values after the region.
    pub outlives: bool,
    /// Whether its declaration rules out that it overlaps any other variable that is `distinct`: it
    /// is an object of its own, or `restrict`.
    pub distinct: bool,
}

/// Where a variable's cells are, and how generated code gets at them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Storage {
    /// A scalar that the region only reads. It is passed by value.
    Invariant,
    /// A scalar that the region writes. It is passed by address.
    Scalar,
    /// Rows that follow one another, passed as the address of the cell whose subscripts are all 0.
    Array {
        /// The length of each dimension but the first, in terms of the parameters.
        extents: Vec<Affine>,
    },
    /// An array of `rank` dimensions behind tables of pointers, as in `double **`. It is passed as
    /// the address of the first table.
    Rows {
        /// At least 2.
        rank: usize,
    },
    /// Declared in the region, and not passed.
    Local {
        /// How many affine loops are around the declaration. Each iteration starts afresh.
        depth: usize,
        /// The length of every dimension, in terms of the parameters. A scalar has none.
        extents: Vec<Affine>,
    },
}

impl Variable {
    /// How many subscripts name a cell.
    pub fn rank(&self) -> usize {
        match &self.storage {
            Storage::Invariant | Storage::Scalar => 0,
            Storage::Array { extents } => extents.len() + 1,
            Storage::Rows { rank } => *rank,
            Storage::Local { extents, .. } => extents.len(),
        }
    }
}

/// The value that a loop counter ends with, in one case. Cases of one counter are disjoint, and
/// where none holds it keeps the value it had.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FinalValue {
    /// A [`Storage::Scalar`] that no statement touches.
    pub counter: VariableId,
    /// A condition on the parameters.
    pub when: Condition,
    /// In terms of the parameters.
    pub value: Affine,
}

impl Region {
    /// Every variable with its id.
    pub fn each_variable(&self) -> impl Iterator<Item = (VariableId, &Variable)> {
        self.variables.iter().enumerate().map(|(at, variable)| (VariableId(at), variable))
    }

    /// The variables that a function for this region takes, in order. Before them it takes every
    /// parameter, as a `long`.
    pub fn arguments(&self) -> impl Iterator<Item = (VariableId, &Variable)> {
        self.each_variable()
            .filter(|(_, variable)| !matches!(variable.storage, Storage::Local { .. }))
    }

    /// The values of a statement's counters at which it runs.
    pub fn domain(&self, statement: usize) -> Condition {
        let leaf = &self.schedule.leaves[statement];
        leaf.domain.substitute(&leaf.counters)
    }

    /// The numbers of the statements in each stretch of straight code.
    pub fn blocks(&self) -> Vec<Vec<usize>> {
        let blocks = self
            .schedule
            .leaves
            .chunk_by(|a, b| [a.depth(), b.depth()] == [b.shared; 2] && a.domain == b.domain);
        blocks.map(|block| block.iter().map(|leaf| leaf.number).collect()).collect()
    }

    /// Whether some statement may write the variable.
    pub fn writes(&self, variable: VariableId) -> bool {
        let mut references =
            self.statements.iter().flat_map(|statement| statement.action.references());
        references.any(|reference| reference.writes && reference.access.variable == variable)
    }
}

impl Index<VariableId> for Region {
    type Output = Variable;

    fn index(&self, id: VariableId) -> &Variable {
        &self.variables[id.0]
    }
}
