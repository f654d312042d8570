//! Copies what a region would touch out of a process that is holding still.

use std::fs::{self, File};
use std::ops::Range;
use std::os::unix::fs::FileExt;

use itertools::Itertools;

use super::extent::Reach;
use super::inputs::{Layout, PAGE_BYTES, POINTER_BYTES};
use super::{Error, sizes};
use crate::ir::{Region, VariableId};

/// What the region would touch in a held process. Until it becomes an image, the layout holds that
/// process's addresses.
pub(super) struct Survey<'a> {
    region: &'a Region,
    layout: &'a mut Layout,
    memory: File,
    readable: Vec<Range<usize>>,
    touched: Vec<Range<usize>>,
}

impl<'a> Survey<'a> {
    pub fn of(process: u32, region: &'a Region, layout: &'a mut Layout) -> Result<Self, Error> {
        let maps = fs::read(format!("/proc/{process}/maps"))?;
        let maps = String::from_utf8_lossy(&maps);
        let readable = maps.lines().filter_map(|line| {
            let (start, end) = line.split_once(" r")?.0.split_once('-')?;
            let range =
                usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?;
            // The kernel's own pages claim to be readable, and are not.
            (!line.contains("[v")).then_some(range)
        });
        let memory = File::open(format!("/proc/{process}/mem"))?;
        Ok(Self { region, layout, memory, readable: merged(readable, 0), touched: Vec::new() })
    }

    /// Takes in the region's next argument.
    pub fn add(&mut self, id: VariableId, origin: usize, levels: &[Reach]) -> Result<(), Error> {
        self.layout.arguments.push(origin);
        self.visit(id, origin, levels)
    }

    fn visit(&mut self, id: VariableId, origin: usize, levels: &[Reach]) -> Result<(), Error> {
        let variable = &self.region[id];
        let (reach, inner) = (&levels[0], &levels[1..]);
        let width = if inner.is_empty() { variable.ty.bytes() } else { POINTER_BYTES };
        if reach.is_none() && !inner.is_empty() {
            return Err(Error::UnknownExtent(variable.spelling.clone()));
        }
        let bytes = self.clip(origin, reach, width);
        self.touched.push(bytes.clone());
        if inner.is_empty() {
            self.layout.add_cells(self.region, id, bytes);
            return Ok(());
        }
        for at in bytes.step_by(width) {
            let mut pointer = [0; POINTER_BYTES];
            self.memory.read_exact_at(&mut pointer, at as u64)?;
            let target = usize::from_ne_bytes(pointer);
            self.layout.pointers.push((at, target));
            self.visit(id, target, inner)?;
        }
        Ok(())
    }

    /// The whole cells within reach that exist. A reach may be too wide, since it covers accesses
    /// that a test skips, and where data decides it is all the memory around `origin`.
    fn clip(&self, origin: usize, reach: &Reach, width: usize) -> Range<usize> {
        let around = self.readable.iter().find(|range| (range.start..=range.end).contains(&origin));
        let Some(around) = around else { return origin..origin };
        let reach = reach.clone().unwrap_or(i64::MIN..i64::MAX);
        let before = ((origin - around.start) / width).min(reach.start.unsigned_abs() as usize);
        let after = ((around.end - origin) / width).min(reach.end as usize);
        origin - before * width..origin + after * width
    }

    /// Packs the touched memory, keeping each byte's place in its page and any overlap of arrays.
    pub fn into_image(self, most_bytes: usize) -> Result<Vec<u8>, Error> {
        let segments = merged(self.touched, PAGE_BYTES - 1);
        if segments.iter().map(Range::len).sum::<usize>() > most_bytes {
            return Err(Error::TooLarge(sizes::spell(self.region, &self.layout.point())));
        }
        let (mut image, mut offsets) = (Vec::new(), Vec::new());
        for segment in &segments {
            let offset = image.len().next_multiple_of(PAGE_BYTES) + segment.start % PAGE_BYTES;
            image.resize(offset + segment.len(), 0);
            if self.readable.iter().any(|range| range.contains(&segment.start)) {
                self.memory.read_exact_at(&mut image[offset..], segment.start as u64)?;
            }
            offsets.push(offset);
        }
        let moved = |address: &mut usize| {
            let at = segments.partition_point(|segment| segment.start <= *address) - 1;
            *address = offsets[at] + (*address - segments[at].start);
        };
        let Layout { arguments, pointers, written, .. } = self.layout;
        arguments.iter_mut().for_each(moved);
        pointers.iter_mut().flat_map(|(at, target)| [at, target]).for_each(moved);
        let blocks = written.iter_mut().map(|block| &mut block.bytes);
        blocks.flat_map(|bytes| [&mut bytes.start, &mut bytes.end]).for_each(moved);
        // Rows that data indexes all reach the same memory.
        written.dedup_by(|a, b| a.bytes == b.bytes && a.name == b.name);
        Ok(image)
    }
}

/// The ranges in order, with those joined that are at most `gap` apart.
fn merged(ranges: impl IntoIterator<Item = Range<usize>>, gap: usize) -> Vec<Range<usize>> {
    let sorted = ranges.into_iter().sorted_by_key(|range| range.start);
    let join = |a: Range<usize>, b: Range<usize>| {
        if b.start <= a.end.saturating_add(gap) {
            Ok(a.start..a.end.max(b.end))
        } else {
            Err((a, b))
        }
    };
    sorted.coalesce(join).collect()
}
