//! The names that printed code uses, and its scalar expressions.

use std::cell::RefCell;
use std::collections::BTreeSet;

use itertools::Itertools;

use super::extremes::library_extreme;
use super::helpers::Helpers;
use crate::codegen::program::{Home, Program};
use crate::ir::{Access, Affine, Bound, Names, Precedence, Storage, Text, Type, VariableId};

/// What one function has mentioned, so that it declares no more than it uses.
#[derive(Default)]
pub struct Mentions {
    pub parameters: BTreeSet<usize>,
    pub variables: BTreeSet<VariableId>,
}

/// A place in a printed function.
#[derive(Clone)]
pub struct Scope<'a> {
    pub program: &'a Program<'a>,
    pub helpers: &'a Helpers,
    pub mentions: &'a RefCell<Mentions>,
    /// The names of the loops around.
    pub levels: Vec<String>,
    /// The lane of a vector register that its name stands for.
    pub lane: Option<String>,
}

impl Names for Scope<'_> {
    fn level(&self, level: usize) -> String {
        self.levels[level].clone()
    }

    fn parameter(&self, number: usize) -> String {
        if let Some(switch) = self.program.region.switch(number) {
            return self.expr(&switch.test()).operand(Precedence::Atom);
        }
        self.mentions.borrow_mut().parameters.insert(number);
        self.program.region.parameters[number].name.clone()
    }

    fn variable(&self, id: VariableId) -> String {
        self.mentions.borrow_mut().variables.insert(id);
        let symbol = &self.program[id];
        match (&symbol.home, &self.lane) {
            (Home::Register { lanes: 2.. }, Some(lane)) => format!("{}[{lane}]", symbol.name),
            (Home::Buffer { extents, .. }, _) if extents.is_empty() => {
                format!("{}[0]", symbol.name)
            }
            _ => symbol.name.clone(),
        }
    }

    fn helper(&self, name: &'static str) -> String {
        self.helpers.arithmetic(name)
    }

    fn library(&self, name: &str) -> String {
        match library_extreme(name) {
            Some((is_least, ty)) => self.helpers.number_extreme(is_least, ty),
            None => format!("__builtin_{name}"),
        }
    }

    fn index(&self, value: &Affine, ty: Type) -> Text {
        let own_type = if value.as_constant().is_some_and(|value| value.abs() <= i32::MAX.into()) {
            Type::I32
        } else {
            Type::I64
        };
        if ty == own_type { self.affine(value) } else { self.affine(value).cast(ty.c_name()) }
    }
}

impl Scope<'_> {
    /// The length of each of an array's dimensions but the first, unless it is behind pointers.
    pub fn row_lengths(&self, array: VariableId) -> Option<Vec<Text>> {
        match &self.program[array].home {
            Home::Buffer { extents, .. } => {
                Some(extents.iter().skip(1).map(|extent| self.length(extent)).collect())
            }
            _ => match &self.program.region[array].storage {
                Storage::Array { extents } => {
                    Some(extents.iter().map(|extent| self.affine(extent)).collect())
                }
                _ => None,
            },
        }
    }

    /// A buffer's extent. It is at least 1, as C demands, even where no loop runs.
    pub fn length(&self, extent: &Bound) -> Text {
        self.bound(&extent.at_least_one())
    }

    /// The names of the address and the size in bytes of a buffer's memory, or of one thread's.
    pub fn pool_of(&self, buffer: VariableId) -> (String, String) {
        ["pool", "bytes"]
            .map(|what| self.helpers.reserved(&format!("{what}_{}", self.program[buffer].name)))
            .into()
    }

    /// The declaration of a `restrict` pointer through which an array takes subscripts.
    pub fn array_declaration(&self, array: VariableId) -> String {
        let symbol = &self.program[array];
        let is_constant = symbol.home == Home::User && !self.program.region.writes(array);
        let element = format!("{}{}", if is_constant { "const " } else { "" }, symbol.ty.c_name());
        match self.row_lengths(array) {
            Some(rows) if !rows.is_empty() => {
                format!(
                    "{element} (*__restrict {}){}",
                    symbol.name,
                    rows.iter().map(|row| format!("[{row}]")).join("")
                )
            }
            Some(_) => format!("{element} *__restrict {}", symbol.name),
            None => format!(
                "{element} {}*__restrict {}",
                "*const ".repeat(self.program.region[array].rank() - 1),
                symbol.name
            ),
        }
    }

    /// The address of a cell that may lie outside its row, where a subscript could not go.
    pub fn address(&self, access: &Access) -> String {
        let (last, outer) = access.subscripts.split_last().expect("only arrays have addresses");
        let (start, offset) = match self.row_lengths(access.variable) {
            Some(rows) if !rows.is_empty() => {
                let start = format!(
                    "({} *){}",
                    self.program[access.variable].ty.c_name(),
                    self.variable(access.variable)
                );
                (
                    start,
                    Text::flat(
                        &rows,
                        access.subscripts.iter().map(|subscript| self.subscript(subscript)),
                    ),
                )
            }
            _ => (
                self.access(&Access { variable: access.variable, subscripts: outer.to_vec() }),
                self.subscript(last),
            ),
        };
        format!("{start} + {}", offset.operand(Precedence::Product))
    }
}
