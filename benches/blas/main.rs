//! Times Tilewright's code for plain loops beside OpenBLAS. See `docs/benchmarks.md`.

#[path = "../common/harness.rs"]
mod harness;
#[path = "../common/kernel.rs"]
mod kernel;
#[path = "../common/ours.rs"]
mod ours;
#[path = "../common/race.rs"]
mod race;
#[path = "../common/suite.rs"]
mod suite;
#[path = "../common/table.rs"]
mod table;

mod openblas;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Parser;
use itertools::Itertools;
use tilewright::machine::Machine;
use tilewright::toolchain::{Language, Toolchain};

use kernel::Kernel;
use openblas::{OpenBlas, ROUTINES};
use ours::Ours;
use race::{Finish, Race};
use suite::Entry;
use table::{Ratio, Table};

/// Time Tilewright's code for plain loops beside OpenBLAS, on one thread
#[derive(Parser)]
struct Options {
    /// OpenBLAS's shared library
    #[arg(long, value_name = "FILE", env = "OPENBLAS", default_value = "libopenblas.so.0")]
    openblas: PathBuf,
    /// How long `tune` has for each kernel; with 0, `optimize` runs instead
    #[arg(long, value_name = "TIME", default_value = "60s")]
    #[arg(value_parser = humantime::parse_duration)]
    budget: Duration,
    /// Take only these of gemm, gemm-ijk and its other orders, syrk, syr2k, trmm, symm, cholesky
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<String>,
    /// The rows, columns and depth of gemm. The other kernels have their benchmark sizes
    #[arg(long, value_name = "MxNxP", value_delimiter = ',', default_value = "1000x1100x1200")]
    #[arg(value_parser = shape)]
    shapes: Vec<[i64; 3]>,
    /// How many turns each side has
    #[arg(long, value_name = "N", default_value_t = 7)]
    rounds: usize,
    /// Where results.csv and our code go
    #[arg(long, value_name = "FOLDER", default_value = "reports/blas")]
    report: PathBuf,
    #[command(flatten)]
    ours: Ours,
}

fn main() -> Result<()> {
    let options: Options = harness::options();
    let scratch = tempfile::tempdir()?;
    let entries = suite::select(options.entries(scratch.path())?, &options.only)?;
    let gcc = Toolchain::new("gcc".into(), options.ours.flags.clone());
    let openblas = OpenBlas::new(&options.openblas, &gcc);
    let description = openblas.describe(scratch.path())?;
    println!("machine: {}\n{description}\n", Machine::detect().name);
    let race = Race {
        baseline: ("gcc", gcc),
        repeats_baseline: false,
        threads: 1,
        rounds: options.rounds,
        scratch: scratch.path(),
    };

    let ours = if options.budget.is_zero() { "optimize" } else { "tune" };
    let ratio = Ratio {
        title: format!("{ours}/{}", openblas::NAME),
        of: ours.into(),
        to: |row| table::find(row, openblas::NAME)?.seconds,
    };
    let names = ["gcc", openblas::NAME, ours].map(String::from).into();
    let mut table = Table::new(names, vec![ratio], &options.report)?;
    fs::write(options.report.join("openblas.txt"), description + "\n")?;
    for entry in entries {
        let shape = entry.sizes.iter().map(|(_, size)| size).join("x");
        table.add(format!("{} {shape}", entry.name), options.time(entry, &openblas, &race))?;
    }
    table.close()
}

impl Options {
    /// gemm in each order at each shape, and the suite's kernels that OpenBLAS has a routine for.
    fn entries(&self, scratch: &Path) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for (shape, order) in self.shapes.iter().cartesian_product("ijk".chars().permutations(3)) {
            let name = format!("gemm-{}", String::from_iter(&order));
            let path = scratch.join(format!("{name}.c"));
            fs::write(&path, naive_gemm(&order))?;
            let sizes = ["m", "n", "p"].map(String::from).into_iter().zip(*shape).collect();
            entries.push(Entry { name, path, sizes });
        }
        let others = ROUTINES.iter().filter(|routine| routine.kernel != "gemm");
        let folders = others.map(|routine| Path::new("recipes").join(routine.kernel)).collect_vec();
        Ok([entries, Entry::find(&folders, Language::C)?].concat())
    }

    fn time(&self, entry: Entry, openblas: &OpenBlas, race: &Race) -> Result<Vec<Finish>> {
        let kernel = Kernel::read(entry, &race.baseline.1)?;
        let ours = self.ours.contender(&kernel, (self.budget, 1), 1, &self.report)?;
        race.run(&kernel, vec![openblas.contender(&kernel), ours])
    }
}

fn naive_gemm(order: &[char]) -> String {
    let loops = order.iter().map(|index| {
        let bound = match index {
            'i' => 'm',
            'j' => 'n',
            _ => 'p',
        };
        format!("  for (int {index} = 0; {index} < {bound}; {index}++)\n")
    });
    format!(
        "void gemm(int m, int n, int p, double alpha, double beta, double C[m][n], double A[m][p],
          double B[p][n]) {{
#pragma scop
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      C[i][j] *= beta;
{}    C[i][j] += alpha * A[i][k] * B[k][j];
#pragma endscop
}}
",
        loops.format("")
    )
}

fn shape(text: &str) -> Result<[i64; 3]> {
    let sides = text.split('x').map(|side| side.parse().ok().filter(|&side| side > 0));
    let sides = sides.collect::<Option<Vec<_>>>().and_then(|sides| sides.try_into().ok());
    sides.context("write three positive sizes, as in 47x53x61")
}
