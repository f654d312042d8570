//! One kernel that picks among several at run time, by the sizes that each was made for.

use itertools::Itertools;

use super::c::Helpers;
use super::{entry, fortran};
use crate::ir::{Point, Region, Routine};

/// Calls the kernel whose sizes are nearest by ratio, or leaves the work to the original if those
/// sizes have none. The kernels must come from regions that differ only in their names.
pub fn dispatch(region: &Region, cases: &[(Point, Option<Routine>)]) -> Routine {
    let differs = |at: &usize| !cases.iter().map(|(sizes, _)| sizes.parameters.get(at)).all_equal();
    let telling = (0..region.parameters.len()).filter(differs).collect_vec();
    let own = cases
        .iter()
        .map(|(sizes, kernel)| Case {
            sizes: telling.iter().map(|at| (*at, sizes.parameters[at].max(1))).collect(),
            entry: kernel.as_ref().map(|kernel| &*kernel.entry),
        })
        .collect_vec();
    let print = if region.site.fortran.is_some() { fortran::dispatch } else { in_c };
    let picker = print(region, &own);
    let kernels = cases.iter().flat_map(|(_, kernel)| kernel).map(|it| &it.definitions).join("\n");
    Routine { definitions: format!("{kernels}\n{}", picker.definitions), ..picker }
}

/// One of the choices.
pub(super) struct Case<'a> {
    /// The parameters that tell the cases apart, with their values in this one.
    pub sizes: Vec<(usize, i64)>,
    /// The kernel to call, unless the original is best.
    pub entry: Option<&'a str>,
}

fn in_c(region: &Region, cases: &[Case]) -> Routine {
    let helpers = Helpers::new(region.site.names.iter());
    let ratio = helpers.define("ratio", || {
        "#define @(a, b) ((a) > (b) ? (double)(a) / (b) : (double)(b) / ((a) > 1 ? (a) : 1))".into()
    });
    let distance = |case: usize| helpers.reserved(&format!("distance_{}", case + 1));

    let (mut distances, mut calls) = (String::new(), String::new());
    for (case, Case { sizes, entry }) in cases.iter().enumerate() {
        let ratios = sizes
            .iter()
            .map(|(at, size)| format!("{ratio}({}, {size})", region.parameters[*at].name));
        distances += &format!("  const double {} = {};\n", distance(case), ratios.format(" * "));
        let rivals = (case + 1..cases.len()).map(distance);
        let nearest = rivals.map(|rival| format!("{} <= {rival}", distance(case))).join(" && ");
        let test = if nearest.is_empty() { nearest } else { format!("if ({nearest}) ") };
        let call = entry.map_or("0".into(), |it| entry::forward(it, region, &helpers));
        calls += &format!("  {test}return {call};\n");
    }
    let name = helpers.reserved(&format!("{}_entry", region.name));
    let function = entry::define(&name, region, &helpers, &(distances + calls.as_str()));
    let definitions = format!("{}{function}", helpers.text());
    Routine { entry: name, definitions }
}
