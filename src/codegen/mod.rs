//! From a legal schedule to source code.

mod alignment;
mod c;
mod code;
mod components;
mod constants;
mod copies;
mod dispatch;
mod entry;
mod fortran;
mod hoist;
mod jam;
mod lanes;
mod neighbours;
mod outline;
mod partials;
mod phases;
mod prefetch;
mod program;
mod reductions;
mod registers;
mod scan;
mod selects;
mod shuffles;
mod slides;
mod splice;
mod temporaries;
mod totals;
mod unrolled;
mod window;

pub use dispatch::dispatch;
pub use outline::outline;
pub use splice::splice;

use crate::analysis::{Dependences, broken_freedoms};
use crate::ir::{Region, Routine, Schedule};
use crate::isl;
use program::Program;

/// Why no code was written.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The code would be too long to compile.
    #[error("the unrolled code would have over {0} statements; use smaller factors")]
    TooLarge(usize),
    /// Something has no bound that the code could compute.
    #[error("cannot find the bounds of {0}")]
    Unbounded(String),
    /// The entry cannot test an array for overlap.
    #[error(
        "cannot test that `{0}` overlaps no other array, since which cells the region touches depends on arrays that it writes; declare the arrays `restrict`, as flat arrays and not row pointers"
    )]
    MayOverlap(String),
    /// OpenMP does not allow it.
    #[error(
        "a pure procedure or `do concurrent` cannot start threads; leave out parallelize and --threads"
    )]
    ThreadsInPure,
    /// isl gave no answer.
    #[error(transparent)]
    Isl(#[from] isl::Error),
}

type Result<T> = std::result::Result<T, Error>;

/// Writes the code for a schedule that has passed the legality check.
pub fn generate(dependences: &Dependences, schedule: &Schedule) -> Result<Routine> {
    let (overwritten, reordered) = broken_freedoms(dependences, schedule)?;
    let schedule = &components::apart(dependences.region(), schedule)?;
    let mut program = Program::new(dependences.region(), schedule);
    totals::take_turns(&mut program, dependences, &reordered);
    reductions::wrap_around(&mut program, &reordered);
    let privatised = temporaries::privatise(&mut program, dependences, &overwritten)?;
    copies::make(&mut program, (dependences, schedule), &privatised, &reordered)?;
    totals::share(&mut program, dependences, schedule)?;
    partials::spread(&mut program, dependences)?;
    selects::flatten(&mut program);
    let is_fortran = program.region.site.fortran.is_some();
    if !is_fortran {
        prefetch::insert(&mut program);
    }
    registers::promote(&mut program)?;
    constants::propagate(&mut program)?;
    hoist::invariants(&mut program)?;
    let mut loops = scan::scan(&program)?;
    unrolled::dissolve(&mut program, &mut loops, 0);
    let code = jam::expand(&mut program, &loops)?;
    let print = if is_fortran { fortran::kernel } else { entry::kernel };
    let kernel = print(&program, &code)?;
    let warnings = schedule.unchecked.iter().map(|step| format!("Not verified: {step}"));
    let warnings: String = warnings.map(|text| comment(program.region, &text)).collect();
    Ok(Routine { definitions: warnings + kernel.definitions.as_str(), ..kernel })
}

/// A line of comment in the region's language.
fn comment(region: &Region, text: &str) -> String {
    let text = text.replace("*/", "* /").replace("/*", "/ *");
    match region.site.fortran {
        Some(_) => format!("! {}\n", text.replace('\n', " ")),
        None => format!("/* {text} */\n"),
    }
}
