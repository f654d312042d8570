//! The heads of a kernel's entry: where it is defined, and where it is called.

use std::hash::{DefaultHasher, Hash, Hasher};

use itertools::Itertools;

use super::lines::{Lines, construct};
use super::names::{LONGEST_NAME, Namer};
use crate::codegen::entry::{guarded, watched};
use crate::ir::{Region, Storage};

/// The name of a region's entry. It is global, so it holds that of the program unit.
pub fn entry_name(namer: &Namer) -> String {
    let region = namer.region;
    let unit = region.site.fortran.iter().map(|site| &site.unit);
    let mut name = unit.chain([&region.name]).dedup().join("_");
    if name.len() > LONGEST_NAME - 16 {
        let mut hasher = DefaultHasher::new();
        name.hash(&mut hasher);
        name.truncate(LONGEST_NAME - 24);
        name += &format!("{:08x}", hasher.finish() as u32);
    }
    namer.reserved(&format!("{name}_entry"))
}

/// The name of the dummy argument through which the entry sees a [`watched`] value.
pub fn spot(namer: &Namer, number: usize) -> String {
    namer.reserved(&format!("spot{}", number + 1))
}

fn spots(namer: &Namer) -> Vec<String> {
    (0..watched(namer.region).len()).map(|number| spot(namer, number)).collect()
}

fn dummies(namer: &Namer) -> Vec<String> {
    let Namer { region, .. } = namer;
    let sizes = region.parameters.iter().map(|it| &it.name);
    let names = sizes.chain(region.arguments().map(|(_, it)| &it.name));
    [namer.reserved("done")].into_iter().chain(names.map(|name| namer.name(name))).collect()
}

/// A subroutine that takes a region's values and these spots, with these further lines.
fn subroutine(name: &str, spots: &[String], namer: &Namer, body: Lines) -> Lines {
    let (region, names): (&Region, _) = (namer.region, dummies(namer));
    let head =
        format!("{} {name}({})", region.fortran_subroutine(), names.iter().chain(spots).join(", "));
    let spots = spots.iter().map(|name| format!("integer(1), intent(in) :: {name}"));
    let lines = ["implicit none".to_owned()].into_iter().chain(region.fortran_dummies(&names));
    let lines = construct(head, lines.chain(spots).chain(body).collect(), "end subroutine");
    lines
        .into_iter()
        .map(|line| if line == "  contains" { "contains".into() } else { line })
        .collect()
}

/// The generic name by which `entry` is called. Called by its own, gfortran would warn that the
/// interface differs from the definition.
pub fn generic(entry: &str) -> String {
    format!("{}call", entry.strip_suffix("entry").unwrap_or(entry))
}

/// The interface of the [`guarded`] form of `entry`.
pub fn interface(entry: &str, namer: &Namer) -> Lines {
    interface_with(entry, namer, Lines::new())
}

fn interface_with(entry: &str, namer: &Namer, directives: Lines) -> Lines {
    let declared = subroutine(&guarded(entry, namer.region), &spots(namer), namer, directives);
    construct(format!("interface {}", generic(entry)), declared, "end interface")
}

/// The same for the user's code. It lets the call compile even where a build's flags give the arrays
/// other types, and the call is never reached.
pub fn unchecked_interface(entry: &str, namer: &Namer) -> Lines {
    let region = namer.region;
    let in_memory = region.arguments().filter(|(_, it)| it.storage != Storage::Invariant);
    let unchecked = in_memory.map(|(_, it)| namer.name(&it.name)).chain(spots(namer));
    // This directive has no continuation lines.
    let full = |line: &String, name: &String| line.len() + name.len() > 30;
    let lists =
        unchecked.coalesce(|a, b| if full(&a, &b) { Err((a, b)) } else { Ok(format!("{a}, {b}")) });
    let directives = lists.map(|names| format!("!GCC$ attributes no_arg_check :: {names}"));
    interface_with(entry, namer, directives.collect())
}

/// A call that hands everything on from the body of one entry to another.
pub fn forward(entry: &str, namer: &Namer) -> String {
    call_guarded(entry, &spots(namer), namer)
}

fn call_guarded(entry: &str, spots: &[String], namer: &Namer) -> String {
    let arguments = dummies(namer).iter().chain(spots).join(", ");
    format!("call {}({arguments})", generic(entry))
}

/// Defines `entry` and its [`guarded`] form, which has these lines after its dummy arguments.
pub fn define(entry: &str, namer: &Namer, body: Lines) -> Lines {
    let spots = spots(namer);
    let whole = subroutine(&guarded(entry, namer.region), &spots, namer, body);
    if spots.is_empty() {
        return whole;
    }
    let call = call_guarded(entry, &vec!["0_1".into(); spots.len()], namer);
    [whole, subroutine(entry, &[], namer, [interface(entry, namer), vec![call]].concat())].concat()
}
