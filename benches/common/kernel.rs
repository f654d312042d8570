//! A kernel's region, its inputs, and other code for it.

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use tilewright::ir::{Names, Point, Region, Routine, Storage};
use tilewright::measure::{self, Inputs, Program, Workshop};
use tilewright::toolchain::Toolchain;
use tilewright::{codegen, frontend};

use crate::suite::Entry;

/// A file with one region, as the front end reads it.
pub struct Kernel {
    pub entry: Entry,
    pub text: Vec<u8>,
    pub region: Region,
    defines_main: bool,
}

impl Kernel {
    pub fn read(entry: Entry, toolchain: &Toolchain) -> Result<Self> {
        let source = frontend::read(&entry.path, toolchain, None)?;
        let Ok(region) = source.regions.into_iter().exactly_one() else {
            bail!("a benchmark's file must have one region");
        };
        Ok(Self { entry, text: source.text, region: region?, defines_main: source.defines_main })
    }

    /// Seeded at the entry's sizes, or else captured from the file's `main`, as `tune` does it.
    pub fn inputs(&self, workshop: &Workshop) -> Result<Inputs> {
        let region = &self.region;
        if self.entry.sizes.is_empty() {
            ensure!(self.defines_main, "it needs a `main` or a `Benchmark size:` line");
            let splice = |hook| codegen::splice(&self.text, &[(region, hook)]);
            let (program, path) = (Program::Compiled, &self.entry.path);
            return Ok(Inputs::captured(region, &program, path, splice, workshop)?);
        }
        let mut given = Point::default();
        for (name, value) in &self.entry.sizes {
            let mut parameters = region.parameters.iter();
            let number = parameters.position(|it| it.name == *name || it.spelling == *name);
            given.parameters.insert(number.with_context(|| format!("no size `{name}`"))?, *value);
        }
        Ok(Inputs::seeded(region, &measure::complete_sizes(region, &given)?, workshop)?)
    }

    /// The region, with every array of its original nest `restrict`.
    pub fn restricted(&self) -> Region {
        let mut region = self.region.clone();
        for (_, variable) in self.region.arguments() {
            let name = &variable.name;
            let (plain, restricted) = (format!("(*{name})"), format!("(*__restrict {name})"));
            region.site.reference = region.site.reference.replace(&plain, &restricted);
        }
        region
    }

    /// Code that runs `statements` after `prelude`. They see the region's variables under the
    /// user's names, sizes as `int` and arrays as `restrict`.
    pub fn running(&self, prelude: &str, statements: &str) -> Routine {
        let region = &self.region;
        // For each argument: its type in the entry function, and its declaration in the inner one.
        let sizes = region.parameters.iter().map(|it| ("long", format!("int {}", it.name)));
        let mut arguments = sizes.collect_vec();
        let (mut before, mut after) = (String::new(), String::new());
        for (_, variable) in region.arguments() {
            let (ty, name) = (variable.ty.c_name(), &variable.name);
            arguments.push(match &variable.storage {
                Storage::Scalar => {
                    before += &format!("{ty} {name} = *bench_{name};\n");
                    if variable.outlives {
                        after += &format!("*bench_{name} = {name};\n");
                    }
                    ("void *", format!("{ty} *bench_{name}"))
                }
                Storage::Array { extents } => {
                    let extents = extents.iter().map(|extent| region.names(0).affine(extent));
                    let extents = extents.map(|extent| format!("[{extent}]")).join("");
                    ("void *", format!("{ty} (*__restrict {name}){extents}"))
                }
                Storage::Rows { rank } => {
                    ("void *", format!("{ty} {}__restrict {name}", "*".repeat(*rank)))
                }
                _ => (ty, format!("{ty} {name}")),
            });
        }
        let inner = arguments.iter().map(|(_, declaration)| declaration).join(", ");
        let outer = arguments.iter().enumerate().map(|(at, (ty, _))| format!("{ty} bench_{at}"));
        let actual = (0..arguments.len()).map(|at| format!("bench_{at}"));
        let definitions = format!(
            "{prelude}\nstatic __attribute__((noinline)) void bench_nest({inner}) {{\n\
             {before}{statements}\n{after}}}\n\
             static int bench_entry({}) {{\nbench_nest({});\nreturn 1;\n}}\n",
            outer.format(", "),
            actual.format(", ")
        );
        Routine { entry: "bench_entry".into(), definitions }
    }
}
