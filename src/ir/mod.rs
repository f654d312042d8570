//! The iteration-space representation: what a region computes, and in which order.
//!
//! Everything here is plain data, free of any source language. [`Affine`] and [`Condition`] speak
//! of a region's parameters and of *levels*: the loops around a statement, outermost first.

mod affine;
mod bound;
mod condition;
mod expr;
mod fortran;
mod intrinsic;
mod order;
mod region;
mod schedule;
mod site;
mod solve;
mod spell;
mod statement;
mod switch;
mod types;

pub use affine::{Affine, Point, Term};
pub use bound::Bound;
pub use condition::Condition;
pub use expr::{Access, BinaryOp, Expr, ExprKind, Subscript, UnaryOp};
pub use fortran::fortran_address_function;
pub use intrinsic::{POWER, REAL_INTRINSICS, fortran_intrinsic};
pub use order::{Precedes, best_order};
pub use region::{FinalValue, Parameter, Region, Storage, Variable, VariableId};
pub use schedule::{DataCopy, Layout, Leaf, Loop, Panel, Prefetch, Schedule, Threads, branches};
pub use site::{Directive, Exposed, FortranSite, MacroUse, Site, Span};
pub use spell::{Names, Precedence, Text, unused_name};
pub use statement::{Action, Reference, Statement};
pub use switch::Switch;
pub use types::Type;
