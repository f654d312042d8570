//! Names that Fortran can tell apart, and what printed code has mentioned of them.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use crate::codegen::c::Helpers;
use crate::codegen::entry::ALIGNMENT;
use crate::codegen::program::{Home, Program};
use crate::ir::{
    Affine, Bound, Expr, Names, REAL_INTRINSICS, Region, Storage, Text, VariableId,
    fortran_address_function, unused_name,
};

/// The intrinsics that printed code calls, besides [`REAL_INTRINSICS`].
const INTRINSICS: &str =
    "huge iand ieor int ior kind merge minloc modulo not real shifta shiftl transfer";

/// A name may have 63 characters, and a number may be added to this many.
pub const LONGEST_NAME: usize = 56;

/// The names of one procedure.
pub struct Namer<'a> {
    pub region: &'a Region,
    helpers: Helpers,
    given: RefCell<BTreeMap<String, String>>,
}

impl<'a> Namer<'a> {
    pub fn new(region: &'a Region) -> Self {
        Self { region, helpers: Helpers::new(region.site.names.iter()), given: RefCell::default() }
    }

    /// A name like `wanted`, that differs from all others in more than case, and hides no intrinsic.
    pub fn name(&self, wanted: &str) -> String {
        let mut given = self.given.borrow_mut();
        if let Some(name) = given.get(wanted) {
            return name.clone();
        }
        let letters = wanted.chars().filter(|it| it.is_ascii_alphanumeric() || *it == '_');
        let mut stem = letters.take(LONGEST_NAME).collect::<String>().to_lowercase();
        if !stem.starts_with(|first: char| first.is_ascii_alphabetic()) {
            stem.insert(0, 'v');
        }
        let name = unused_name(&stem, |name| {
            INTRINSICS.split(' ').chain(REAL_INTRINSICS.map(|it| it.0)).contains(&name)
                || given.values().any(|other| other == name)
                || name != wanted && self.region.site.names.contains(name)
        });
        given.insert(wanted.to_owned(), name.clone());
        name
    }

    /// A name that is none of the user's.
    pub fn reserved(&self, name: &str) -> String {
        self.name(&self.helpers.reserved(name))
    }

    /// The address of `cell`, whose type is `ty`.
    pub fn address(&self, cell: &str, ty: &str) -> String {
        let name = format!("address_{}", ty.replace(['(', ')'], ""));
        format!("{}({cell})", self.helpers.define(&name, || fortran_address_function("@", ty)))
    }

    /// The function for the cell of a square, counted row by row, that a Hilbert curve reaches.
    pub fn hilbert(&self) -> String {
        self.helpers.define("hilbert", || include_str!("hilbert.f90").trim_end().into())
    }

    /// The functions that the code has called.
    pub fn functions(&self) -> String {
        self.helpers.text()
    }
}

/// What one procedure has mentioned, so that it declares no more than it uses.
#[derive(Default)]
pub struct Mentions {
    pub parameters: BTreeSet<usize>,
    pub variables: BTreeSet<VariableId>,
    pub counters: BTreeSet<String>,
}

/// A place in a printed procedure.
#[derive(Clone)]
pub struct Scope<'a> {
    pub program: &'a Program<'a>,
    pub namer: &'a Namer<'a>,
    pub mentions: &'a RefCell<Mentions>,
    /// The wanted names of the loops around. In a vector statement, the last is over its lanes.
    pub levels: Vec<String>,
    /// Values that have been computed already, and the names that hold them.
    pub held: Vec<(Expr, String)>,
    /// Whether it is under a test that may differ from one iteration to the next.
    pub is_guarded: bool,
}

impl<'a> Scope<'a> {
    /// The place outside all loops.
    pub fn new(program: &'a Program, namer: &'a Namer, mentions: &'a RefCell<Mentions>) -> Self {
        Self { program, namer, mentions, levels: Vec::new(), held: Vec::new(), is_guarded: false }
    }

    /// The place inside one more loop.
    pub fn inside(&self, wanted: &str) -> Self {
        let mut inner = self.clone();
        inner.levels.push(self.program.loop_name(wanted, &self.levels));
        inner
    }

    /// The name of the innermost loop's counter, which the procedure then declares.
    pub fn counter(&self) -> String {
        let name = self.level(self.levels.len() - 1);
        self.mentions.borrow_mut().counters.insert(name.clone());
        name
    }

    /// A variable's name, with no lane or subscript.
    pub fn bare(&self, id: VariableId) -> String {
        self.mentions.borrow_mut().variables.insert(id);
        self.namer.name(&self.program[id].name)
    }

    /// The type that a variable is declared with.
    pub fn type_of(&self, id: VariableId) -> String {
        match self.program[id].home {
            Home::User => self.program.region.fortran_type(id),
            _ => self.program[id].ty.fortran_name(),
        }
    }

    /// Where an array's subscripts start, slowest first: as the user has it, and at 0 in a buffer.
    pub fn lower_bounds(&self, array: VariableId) -> Vec<Affine> {
        match &self.program[array].home {
            Home::User => self.program.region.lower_bounds(array),
            Home::Buffer { extents, .. } => vec![Affine::default(); extents.len()],
            _ => Vec::new(),
        }
    }

    /// The length of each of a user's array's dimensions but the slowest.
    pub fn rows(&self, array: VariableId) -> &[Affine] {
        match &self.program.region[array].storage {
            Storage::Array { extents } => extents,
            _ => &[],
        }
    }

    /// How many cells lie before the one at `positions` in a user's array.
    pub fn flat(&self, array: VariableId, positions: impl IntoIterator<Item = Text>) -> Text {
        Text::flat(&self.rows(array).iter().map(|row| self.whole(row)).collect_vec(), positions)
    }

    /// A buffer's extents, slowest first. Each is at least 1, so that there is a first cell.
    pub fn extents(&self, buffer: VariableId) -> Vec<Bound> {
        let Home::Buffer { extents, per_thread } = &self.program[buffer].home else {
            return Vec::new();
        };
        let mut extents = extents.iter().map(Bound::at_least_one).collect_vec();
        if extents.is_empty() {
            extents.push(1.into());
        }
        if *per_thread {
            // A gap keeps threads off each other's cache lines.
            let rest: i64 = extents[1..].iter().map(|it| it.as_constant().unwrap_or(1)).product();
            let line = (ALIGNMENT / self.program[buffer].ty.bytes()) as i64;
            extents[0] = extents[0].plus((line + rest - 1) / rest);
        }
        extents
    }
}
