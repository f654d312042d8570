//! What a region's statements need of one another, and whether an order gives it to them.

mod accumulator;
mod copies;
mod counterexample;
mod dependence;
mod legality;
mod lifetime;
mod points;
mod reduction;
mod reuse;
mod work;

pub use accumulator::{accumulator, can_be_atomic, subtotal};
pub use copies::{CopiedReference, CopyGroup, folded_parts};
pub use counterexample::{Counterexample, Fault, Instance};
pub use dependence::{Dependence, Dependences, Ignored, Kind, Strength};
pub use legality::{Violation, broken_freedoms, first_violation};
pub use lifetime::Lifetime;
pub use points::Points;
pub use reduction::Reduction;
pub use reuse::{Reuse, UniformSet, uniform_sets};
pub use work::Work;
