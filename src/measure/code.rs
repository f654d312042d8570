//! A piece of C or Fortran that runs a region, and the wrapper through which a worker calls it.

use itertools::Itertools;

use super::fortran;
use crate::ir::{Region, Routine, Site, Storage};

/// The function that every wrapper exports.
pub(super) const WRAPPER: &str = "tilewright_run";

impl Routine {
    /// The nest as the user wrote it.
    pub fn original(region: &Region) -> Self {
        if region.site.fortran.is_some() {
            return fortran::original(region);
        }
        let names = (0..region.parameters.len() + region.arguments().count()).map(argument_name);
        // Inlining lets the compiler see the same constants as it does in the user's program.
        let body = format!("{}({});\n  return 1;", Site::REFERENCE, names.format(", "));
        Self::defining(region, "tilewright_original", &region.site.reference, "flatten", &body)
    }

    /// `before`, and then a function with this attribute and body, whose arguments are called
    /// [`argument_name`].
    pub(super) fn defining(
        region: &Region,
        entry: &str,
        before: &str,
        attribute: &str,
        body: &str,
    ) -> Self {
        let arguments = region.arguments().map(|(_, variable)| match variable.storage {
            Storage::Invariant => variable.ty.c_name(),
            _ => "void *",
        });
        let types = region.parameters.iter().map(|_| "long").chain(arguments);
        let list = types.enumerate().map(|(at, ty)| format!("{ty} {}", argument_name(at)));
        let head = format!("static __inline__ __attribute__(({attribute})) int {entry}");
        let definitions = format!("{before}\n{head}({}) {{\n  {body}\n}}\n", list.format(", "));
        Self { entry: entry.to_owned(), definitions }
    }

    /// Whether it needs OpenMP.
    pub fn is_threaded(&self) -> bool {
        ["pragma omp parallel", "!$omp parallel"].iter().any(|it| self.definitions.contains(it))
    }

    /// A translation unit that exports [`WRAPPER`]. A parameter with a value in `constants` is
    /// compiled in.
    pub(super) fn wrapped(&self, region: &Region, constants: &[Option<i64>]) -> String {
        if region.site.fortran.is_some() {
            return fortran::wrapped(self, region, constants);
        }
        let sizes = (0..region.parameters.len()).map(|at| match constants.get(at) {
            Some(Some(value)) => format!("{value}L"),
            _ => format!("tilewright_sizes[{at}]"),
        });
        let values = region.arguments().enumerate().map(|(at, (_, variable))| {
            let address = format!("tilewright_addresses[{at}]");
            match variable.storage {
                Storage::Invariant => format!("*({} *){address}", variable.ty.c_name()),
                _ => address,
            }
        });
        format!(
            "{}\n__attribute__((visibility(\"default\")))\n\
             int {WRAPPER}(const long *tilewright_sizes, void *const *tilewright_addresses) {{\n  \
             return {}({});\n}}\n",
            self.definitions,
            self.entry,
            sizes.chain(values).format(", ")
        )
    }
}

/// A name for an argument that none of the user's macros is likely to have.
pub(super) fn argument_name(position: usize) -> String {
    format!("tilewright_{position}")
}
