//! The Fortran that stands between a region's code and a worker, or the user's program.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, process};

use itertools::Itertools;

use super::code::{WRAPPER, argument_name};
use super::workshop::Purpose;
use crate::ir::{Region, Routine, Site, fortran_address_function};
use crate::toolchain::Language;

const DONE: &str = "tilewright_done";

/// The flags that come after the user's.
pub(super) fn flags(purpose: Purpose) -> impl Iterator<Item = &'static str> {
    let usual = ["-ffree-form", "-ffree-line-length-none", "-nocpp", "-fno-semantic-interposition"];
    // This hides glibc's vector functions, which round otherwise than `exp` and its like do.
    usual.into_iter().chain(matches!(purpose, Purpose::Checking).then_some("-nostdinc"))
}

fn argument_names(region: &Region) -> Vec<String> {
    (0..region.parameters.len() + region.arguments().count()).map(argument_name).collect()
}

/// An entry with these `use` statements before its dummy arguments, and this body after them.
fn defining(region: &Region, entry: &str, uses: &str, body: &str) -> Routine {
    let names = [vec![DONE.to_owned()], argument_names(region)].concat();
    let definitions = format!(
        "{} {entry}({})\n  {uses}\n  implicit none\n  {}\n{body}\nend subroutine\n",
        region.fortran_subroutine(),
        names.join(", "),
        region.fortran_dummies(&names).join("\n  ")
    );
    Routine { entry: entry.to_owned(), definitions }
}

/// The nest as the user wrote it.
pub(super) fn original(region: &Region) -> Routine {
    let mut impure = region.clone();
    impure.site.fortran.iter_mut().for_each(|site| site.is_pure = false);
    let call = format!("{}({})", Site::REFERENCE, argument_names(region).join(", "));
    let body = format!("  call {call}\n  {DONE} = .true.");
    let code = defining(&impure, "tilewright_original", "use tilewright_nest", &body);
    let module = format!("module tilewright_nest\ncontains\n{}\nend module", region.site.reference);
    Routine { definitions: format!("{module}\n{}", code.definitions), ..code }
}

/// As [`Routine::wrapped`].
pub(super) fn wrapped(code: &Routine, region: &Region, constants: &[Option<i64>]) -> String {
    let sizes = (0..region.parameters.len()).map(|at| match constants.get(at) {
        Some(Some(value)) => format!("{value}_8"),
        _ => format!("sizes({})", at + 1),
    });
    let (mut declarations, mut links) = (String::new(), String::new());
    for ((id, variable), at) in region.arguments().zip(1..) {
        let (contiguous, rank, shape) =
            if variable.rank() > 0 { (", contiguous", "(:)", ", [1]") } else { ("", "", "") };
        let ty = region.fortran_type(id);
        declarations += &format!("  {ty}, pointer{contiguous} :: cells{at}{rank}\n");
        links += &format!("  call c_f_pointer(addresses({at}), cells{at}{shape})\n");
    }
    let cells = (1..=region.arguments().count()).map(|at| format!("cells{at}"));
    format!(
        "{}\ninteger(4) function {WRAPPER}(sizes, addresses) bind(C, name='{WRAPPER}')\n  \
           use, intrinsic :: iso_c_binding\n  \
           integer(c_int64_t), intent(in) :: sizes(*)\n  \
           type(c_ptr), intent(in) :: addresses(*)\n  \
           logical :: done\n{declarations}{links}  \
           call {}({})\n  \
           {WRAPPER} = merge(1, 0, done)\n\
         end function\n",
        code.definitions,
        code.entry,
        ["done".to_owned()].into_iter().chain(sizes).chain(cells).format(", ")
    )
}

/// The hook that captures inputs. It takes no parameter for a constant.
pub(super) fn hook(region: &Region) -> Routine {
    let count = region.parameters.len();
    let function = |ty: &str| format!("tilewright_{}", ty.replace(['(', ')'], ""));
    let addresses = region.arguments().zip(count..).map(|((id, variable), at)| {
        let first = if variable.rank() > 0 { "(1)" } else { "" };
        format!("{}({}{first})", function(&region.fortran_type(id)), argument_name(at))
    });
    let words = (0..count).map(argument_name).chain(vec!["0".into(); count]).chain(addresses);
    let types = region.arguments().map(|(id, _)| region.fortran_type(id)).unique();
    let body = format!(
        "  {DONE} = .false.\n  call tilewright_hold({}_4, [integer(8) :: {}])\ncontains\n{}{}",
        process::id(),
        words.format(", "),
        include_str!("hook.f90"),
        types.map(|ty| fortran_address_function(&function(&ty), &ty)).join("\n")
    );
    defining(region, "tilewright_capture", "", &body)
}

/// The files in an order that puts each module before its uses, and otherwise as given.
pub(super) fn in_module_order(first: &Path, others: &[PathBuf]) -> Vec<PathBuf> {
    let named_after = |path: &Path, keyword: &str| -> BTreeSet<String> {
        let text = (Language::of(path) == Language::Fortran).then(|| fs::read(path).ok()).flatten();
        let text = String::from_utf8_lossy(&text.unwrap_or_default()).to_lowercase();
        let names = text.lines().filter_map(|line| {
            let words = line.trim_start().split([' ', '\t', ',', ':', ';', '!']);
            let (first, name) =
                words.filter(|it| !matches!(*it, "" | "non_intrinsic")).next_tuple()?;
            (first == keyword && line.trim_start().starts_with(keyword)).then(|| name.to_owned())
        });
        names.collect()
    };
    let files = [first].into_iter().chain(others.iter().map(PathBuf::as_path));
    let mut waiting = files
        .map(|path| (path, named_after(path, "module"), named_after(path, "use")))
        .collect_vec();
    let mut ordered = Vec::new();
    while !waiting.is_empty() {
        let is_ready = |(path, _, used): &(&Path, _, BTreeSet<String>)| {
            waiting.iter().all(|(other, defined, _)| other == path || used.is_disjoint(defined))
        };
        let next = waiting.iter().position(is_ready).unwrap_or_default();
        ordered.push(waiting.remove(next).0.to_owned());
    }
    ordered
}
