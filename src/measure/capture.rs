//! Real inputs, from one run of the user's program.
//!
//! A hook in the region's place reports the parameters and addresses, and holds the program still.
//! What the region would touch is then read from `/proc`.

use std::fs;
use std::path::Path;
use std::process::{self, Command};

use itertools::Itertools;

use super::code::argument_name;
use super::inputs::{Layout, save_image};
use super::process::Process;
use super::survey::Survey;
use super::{Error, Inputs, Program, Workshop, extent, fortran, sizes};
use crate::ir::{Region, Routine, Storage};

impl Inputs {
    /// The inputs with which the program first reaches the region. `splice` gives the text of
    /// `source` with a call of the code in the region's place.
    pub fn captured(
        region: &Region,
        program: &Program,
        source: &Path,
        splice: impl FnOnce(Routine) -> Vec<u8>,
        workshop: &Workshop,
    ) -> Result<Self, Error> {
        let folder = tempfile::tempdir_in(workshop.folder())?;
        let command = program.build(source, &splice(hook(region)), folder.path(), workshop)?;
        let count = region.parameters.len();
        let expected = 1 + 2 * count + region.arguments().count();
        let (_held, words) = run(command, expected, folder.path(), workshop)?;

        let (process, words) = (words[0] as u32, &words[1..]);
        let (sizes, known) = (&words[..count], &words[count..2 * count]);
        let mut layout = Layout { sizes: sizes.to_vec(), ..Layout::default() };
        let point = layout.point();
        if !region.requirement.holds(&point) {
            return Err(Error::BadSizes(sizes::spell(region, &point)));
        }
        let mut survey = Survey::of(process, region, &mut layout)?;
        for ((id, _), &address) in region.arguments().zip(&words[2 * count..]) {
            survey.add(id, address as usize, &extent::reaches(region, id, &point)?)?;
        }
        let image = survey.into_image(workshop.host().memory_bytes as usize / 4)?;
        Ok(Self {
            captured: true,
            constants: sizes.iter().zip(known).map(|(&n, &is)| (is != 0).then_some(n)).collect(),
            layout,
            image: save_image(&image, workshop.folder())?,
        })
    }
}

/// Reports the process, each parameter, whether the compiler knows each, and the address of each
/// argument.
fn hook(region: &Region) -> Routine {
    if region.site.fortran.is_some() {
        return fortran::hook(region);
    }
    let count = region.parameters.len();
    let known = (0..count).map(|at| format!("__builtin_constant_p({})", argument_name(at)));
    let addresses = region.arguments().enumerate().map(|(at, (_, variable))| {
        let operator = if variable.storage == Storage::Invariant { "&" } else { "" };
        format!("(long){operator}{}", argument_name(count + at))
    });
    let words = (0..count).map(argument_name).chain(known).chain(addresses).join(", ");
    let body = format!(
        "long tilewright_words[] = {{0, {words}}};\n  \
         tilewright_hold({}, tilewright_words, sizeof tilewright_words);\n  \
         return 0;",
        process::id()
    );
    Routine::defining(region, "tilewright_capture", include_str!("hook.c"), "always_inline", &body)
}

/// Runs the program until the hook has reported `count` words.
fn run(
    mut command: Command,
    count: usize,
    folder: &Path,
    workshop: &Workshop,
) -> Result<(Process, Vec<i64>), Error> {
    let report = folder.join("words");
    command.env("TILEWRIGHT_WORDS", &report);
    let mut process = Process::start(&mut command, &folder.join("log"))?;
    let reported = |_| fs::metadata(&report).is_ok_and(|file| file.len() == 8 * count as u64);
    if let Some(status) = process.wait(&workshop.stop, reported)? {
        let how = process.complaint(status);
        return Err(Error::Capture(format!("ended before it reached the region: {how}")));
    }
    let words = fs::read(report)?.as_chunks().0.iter().copied().map(i64::from_ne_bytes).collect();
    Ok((process, words))
}
