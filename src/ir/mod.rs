//! The iteration-space representation: what a region computes, and in which order.
//!
//! Everything here is plain data, with C's meaning for either language. [`Affine`] and
//! [`Condition`] speak of a region's parameters and of *levels*: the loops around a statement,
//! outermost first.

mod access;
mod affine;
mod bound;
mod condition;
mod expr;
mod fortran;
mod intrinsic;
mod operator;
mod order;
mod region;
mod routine;
mod schedule;
mod sets;
mod site;
mod solve;
mod spell;
mod statement;
mod switch;
mod touched;
mod types;

pub use access::{Access, Subscript};
pub use affine::{Affine, Point, Term, parameters_in};
pub use bound::Bound;
pub use condition::Condition;
pub use expr::{Expr, ExprKind};
pub use fortran::fortran_address_function;
pub use intrinsic::{POWER, REAL_INTRINSICS, fortran_intrinsic};
pub use operator::{BinaryOp, UnaryOp};
pub use order::{Precedes, best_order};
pub use region::{FinalValue, Parameter, Region, Storage, Variable, VariableId};
pub use routine::Routine;
pub use schedule::{DataCopy, Layout, Leaf, Loop, Panel, Prefetch, Schedule, Threads, branches};
pub use site::{Directive, Exposed, FortranSite, MacroUse, Site, Span};
pub use spell::{Names, Precedence, Text, unused_name};
pub use statement::{Action, Reference, Statement};
pub use switch::Switch;
pub use touched::{doubtful_reads, surely_touched, surely_written};
pub use types::Type;
