//! What a name means, and what must be tested on entry for it still to mean that.

use std::rc::Rc;

use super::array::Dimension;
use super::{Reader, Result, logical};
use crate::frontend::fortran::listing::{Entry, Namespace};
use crate::frontend::fortran::obstacle;
use crate::frontend::fortran::term::{Sort, Term};
use crate::frontend::shared::obstacle::{MOST_NESTING, UNDECLARED};
use crate::frontend::shared::syntax::{Role, Symbol};
use crate::frontend::shared::types::CType;
use crate::frontend::shared::unit::Tokens;
use crate::ir::Type;

/// The intrinsics that the tests on entry call.
const INQUIRIES: [&str; 9] = [
    "digits",
    "storage_size",
    "lbound",
    "ubound",
    "merge",
    "present",
    "allocated",
    "associated",
    "is_contiguous",
];
/// With one of these, a variable can be read after the procedure, or under no name.
const LASTING: &str = "DUMMY USE-ASSOC IN-COMMON IMPLICIT-SAVE EXPLICIT-SAVE DATA RESULT FUNCTION \
    TARGET IN-NAMELIST BIND";
/// With one of these, it may have its storage in common with another.
const SHARING: &str = "POINTER CRAY-POINTEE CRAY-POINTER ASSOCIATE-VAR";

/// A variable, a named constant, or a component of one: `a`, `grid%u`.
pub struct Variable<'a> {
    /// Its name is the whole spelling.
    pub symbol: Rc<Symbol>,
    pub entry: &'a Entry,
    /// Fastest first.
    pub dimensions: Vec<Dimension>,
    /// In the order that they can be evaluated in.
    tests: Vec<String>,
}

/// The type of a kind of numbers.
pub fn number_type(is_real: bool, kind: i128) -> Option<Type> {
    let reals = [Type::F32, Type::F64, Type::LongDouble];
    let types = if is_real { &reals[..] } else { &[Type::I8, Type::I16, Type::I32, Type::I64] };
    types.iter().copied().find(|ty| ty.fortran_kind() as i128 == kind)
}

/// The type of a scalar, or of each cell.
pub fn cell_type(entry: &Entry) -> CType {
    let number = number_type(entry.class == "REAL", entry.kind.parse().unwrap_or(0));
    match (entry.class.as_str(), number) {
        _ if entry.has("VOLATILE ASYNCHRONOUS") => CType::Unsupported("volatile"),
        _ if entry.has("CODIMENSION") => CType::Unsupported("a coarray"),
        ("REAL" | "INTEGER", Some(ty)) => ty.into(),
        ("LOGICAL", Some(ty)) => logical(ty),
        ("REAL" | "INTEGER" | "LOGICAL", None) => CType::Unsupported("of a 16-byte kind"),
        ("COMPLEX", _) => CType::Unsupported("complex"),
        ("CHARACTER", _) => CType::Unsupported("a string"),
        ("DERIVED" | "CLASS", _) => CType::Unsupported("of a derived type"),
        _ => CType::UNKNOWN,
    }
}

/// Holds while `spelling` has this type.
fn type_test(spelling: &str, cell: &CType) -> Option<String> {
    let digits = match cell.arithmetic()? {
        ty if super::is_logical(cell) => {
            return Some(format!("storage_size({spelling}) == {}", 8 * ty.bytes()));
        }
        Type::F32 => f32::MANTISSA_DIGITS as usize,
        Type::F64 => f64::MANTISSA_DIGITS as usize,
        Type::LongDouble => 64,
        ty => 8 * ty.bytes() - 1,
    };
    Some(format!("digits({spelling}) == {digits}"))
}

impl<'a> Reader<'a, '_> {
    /// Each meaning that a name may have here, with its namespace.
    fn meanings(&self, name: &str) -> Vec<(&'a Namespace, &'a Entry)> {
        let mut found = Vec::new();
        for (depth, space) in self.file.listing.outward(self.space).enumerate() {
            let entries = space.entries.get(name).into_iter().flatten();
            let in_scope = entries.filter(|it| !it.is_inner || depth == 0 && self.scopes > 0);
            found.extend(in_scope.map(|entry| (space, entry)));
            if found.iter().any(|(_, entry)| !entry.is_inner) {
                break;
            }
        }
        found
    }

    pub(super) fn entry(&self, name: &str) -> Option<(&'a Namespace, &'a Entry)> {
        self.meanings(name).first().copied()
    }

    /// Whether a name is that of the intrinsic, if there is one.
    pub(super) fn is_intrinsic(&self, name: &str) -> bool {
        self.meanings(name).iter().all(|(_, entry)| entry.has("INTRINSIC INTRINSIC-PROC"))
    }

    /// Whether a name holds values. A function's does within that function.
    pub(super) fn is_variable(&self, name: &str) -> bool {
        let is_open = || self.file.listing.outward(self.space).any(|it| it.name == name);
        self.entry(name)
            .is_some_and(|(_, it)| !it.has("PROCEDURE") || it.result == name && is_open())
    }

    /// What a name or a chain of components stands for.
    pub(super) fn path(&mut self, term: &Term) -> Result<Rc<Variable<'a>>> {
        let variable = match term.sort {
            Sort::Name(name) => self.variable(name, &term.tokens)?,
            Sort::Component(name) if term.parts[0].sort != Sort::Applied => {
                let holder = self.path(&term.parts[0])?;
                self.component(&holder, name, &term.tokens)?
            }
            _ => return Err((obstacle::STRUCTURES, term.tokens.clone())),
        };
        self.rely_on(variable.tests.iter().cloned(), &term.tokens);
        Ok(variable)
    }

    pub(super) fn variable(&mut self, name: &str, tokens: &Tokens) -> Result<Rc<Variable<'a>>> {
        let meanings = self.meanings(name);
        let Some(&(space, entry)) = meanings.first() else {
            return Err((UNDECLARED, tokens.clone()));
        };
        if meanings.iter().any(|(_, other)| *other != entry) {
            return Err((obstacle::AMBIGUOUS, tokens.clone()));
        }
        if let Some(known) = self.variables.get(&(name.into(), entry.is_inner)) {
            return Ok(known.clone());
        }
        if !INQUIRIES.iter().all(|name| self.is_intrinsic(name)) {
            return Err((obstacle::HIDDEN, tokens.clone()));
        }
        let is_foreign = space.name != self.outline.name || entry.has("USE-ASSOC");
        // A second `use`, or a second `common` statement, may give the same storage another name.
        let has_aliases = entry.name != name || is_foreign && entry.has("IN-COMMON");
        let role = match entry {
            _ if entry.has("PARAMETER") => Role::Constant,
            _ if entry.has(SHARING) || has_aliases || space.equivalenced.contains(name) => {
                Role::Shared
            }
            _ if entry.has("TARGET") && entry.has("DUMMY") => Role::Shared,
            _ if entry.has(LASTING) || is_foreign => Role::Static,
            _ if self.exposes_all || self.exposed.contains(name) => Role::Static,
            _ => Role::Automatic,
        };
        Ok(self.add(name.into(), entry, role, tokens))
    }

    fn component(
        &mut self,
        holder: &Variable,
        name: &str,
        tokens: &Tokens,
    ) -> Result<Rc<Variable<'a>>> {
        let spelling = format!("{}%{name}", holder.symbol.name);
        if let Some(known) = self.variables.get(&(spelling.clone(), false)) {
            return Ok(known.clone());
        }
        // An extension starts with its parent, and a polymorphic variable with its data.
        let ty = |entry: &Entry| self.file.listing.derived(self.space, &entry.kind);
        let types = std::iter::successors(ty(holder.entry), |own| ty(own.components.first()?));
        let mut components = types.take(MOST_NESTING).flat_map(|it| &it.components);
        let is_array = !holder.dimensions.is_empty();
        let Some(entry) = components.find(|it| it.name == name).filter(|_| !is_array) else {
            return Err((
                if is_array { obstacle::STRUCTURES } else { obstacle::FUNCTION },
                tokens.clone(),
            ));
        };
        // `g%n` is also `g%parent%n`.
        let is_parent = holder.symbol.name.ends_with(&format!("%{}", holder.entry.kind));
        let role = match holder.symbol.role {
            _ if entry.has(SHARING) || is_parent => Role::Shared,
            Role::Automatic => Role::Static,
            role => role,
        };
        Ok(self.add(spelling, entry, role, tokens))
    }

    fn add(
        &mut self,
        spelling: String,
        entry: &'a Entry,
        role: Role,
        tokens: &Tokens,
    ) -> Rc<Variable<'a>> {
        // The type of a polymorphic variable has its attribute as a suffix.
        let is_class = |suffix| entry.class == "CLASS" && entry.kind.ends_with(suffix);
        let (is_pointer, is_allocatable) =
            (entry.has("POINTER") || is_class("p"), entry.has("ALLOCATABLE") || is_class("a"));
        let may_stride =
            is_pointer || entry.has("ASSOCIATE-VAR") || entry.shape == "AS_ASSUMED_SHAPE";
        let inquiries = [
            ("present", entry.has("OPTIONAL")),
            ("allocated", is_allocatable),
            ("associated", is_pointer),
            ("is_contiguous", may_stride && !entry.bounds.is_empty()),
        ];
        let asked = inquiries.iter().filter(|(_, applies)| *applies);
        let mut tests: Vec<_> =
            asked.map(|(inquiry, _)| format!("{inquiry}({spelling})")).collect();

        let mut ty = cell_type(entry);
        let mut form: Vec<_> = type_test(&spelling, &ty).into_iter().collect();
        let dimensions = self.dimensions(&spelling, entry, &mut form, tokens);
        for (dimension, number) in dimensions.iter().zip(1..) {
            ty = CType::Array(ty.into(), dimension.extent.clone());
            form.extend(dimension.test.clone().filter(|_| number < dimensions.len()));
        }
        tests.extend((!form.is_empty()).then(|| form.join(" .and. ")));
        let symbol = self.symbol(&spelling, ty, if is_pointer { Role::Shared } else { role }, None);
        self.notes
            .lower_bounds
            .insert(symbol.id, dimensions.iter().rev().map(|it| it.lower.clone()).collect());
        let variable = Rc::new(Variable { symbol, entry, dimensions, tests });
        self.variables.insert((spelling, entry.is_inner), variable.clone());
        variable
    }
}
