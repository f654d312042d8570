//! How fast one core can compute, and read from each level of memory.

use std::process::Command;
use std::{fs, io};

use itertools::Itertools;

use crate::machine::{Machine, Peaks};
use crate::toolchain::Toolchain;

/// Builds and runs a probe with the user's compiler. `machine` is this one, with the vectors that
/// the compiler's flags allow.
pub fn peaks(toolchain: &Toolchain, machine: &Machine) -> io::Result<Peaks> {
    let folder = tempfile::tempdir()?;
    let [source, program] = ["peaks.c", "peaks"].map(|name| folder.path().join(name));
    fs::write(&source, include_str!("peaks.c"))?;
    let target = toolchain.flags.iter().filter(|flag| flag.as_encoded_bytes().starts_with(b"-m"));
    let mut build = Toolchain { flags: target.cloned().collect(), ..toolchain.clone() }.command();
    build.args(["-O2", "-ffp-contract=fast"]).arg(format!("-DWIDTH={}", machine.vector_bytes));
    build.arg(format!("-DCHAINS={}", (machine.vector_registers - 2).min(24)));
    output(build.arg(source).arg("-o").arg(&program))?;

    let caches = machine.caches.iter().map(|cache| cache.bytes).collect_vec();
    // Well past the level before, and well within this one.
    let inner = caches.iter().tuple_windows().map(|(nearer, this)| (4 * nearer).min(this / 2));
    let beyond = (4 * caches[caches.len() - 1]).min(1 << 30);
    let sizes = [caches[0] / 2].into_iter().chain(inner).chain([beyond]);
    let printed = output(Command::new(program).args(sizes.map(|bytes| bytes.to_string())))?;
    let rates: Vec<f64> =
        printed.lines().map(str::parse).try_collect().map_err(io::Error::other)?;
    let (&gflops, bandwidths) = rates.split_first().ok_or(io::ErrorKind::UnexpectedEof)?;
    Ok(Peaks { gflops, gigabytes_per_second: bandwidths.to_vec() })
}

fn output(command: &mut Command) -> io::Result<String> {
    let output = command.output()?;
    let said = String::from_utf8_lossy(&output.stderr);
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(io::Error::other(format!("{}\n{said}", output.status).trim_end())),
    }
}
