//! Made-up inputs, for a region that no program calls.

use std::ops::Range;

use fastrand::Rng;

use super::inputs::{Layout, PAGE_BYTES, POINTER_BYTES, save_image};
use super::{Error, Inputs, Workshop, cell, extent, sizes};
use crate::ir::{Point, Region, Storage, Type, VariableId};

/// glibc's `malloc` gives blocks of this size pages of their own, and puts a header before each.
const OWN_PAGES_FROM: usize = 128 << 10;
const HEADER_BYTES: usize = 16;

impl Inputs {
    /// Values that depend on nothing but `sizes`, placed as `malloc` would place them. They lie
    /// near 1 and matrices get a dominant diagonal, so factorisations and long stencils stay finite.
    pub fn seeded(region: &Region, sizes: &Point, workshop: &Workshop) -> Result<Self, Error> {
        let layout =
            Layout { sizes: sizes.parameters.values().copied().collect(), ..Layout::default() };
        let mut heap = Heap { region, sizes, layout, image: Vec::new(), random: Rng::with_seed(1) };
        let mut room = workshop.host().memory_bytes as f64 / 4.0;
        let mut shapes = Vec::new();
        for (id, variable) in region.arguments() {
            let levels: Option<Vec<_>> = extent::reaches(region, id, sizes)?.into_iter().collect();
            let levels = levels.ok_or_else(|| Error::NeedsRealData(variable.spelling.clone()))?;
            let cells: f64 = levels
                .iter()
                .map(|reach| (reach.end as f64 - reach.start as f64).max(1.0))
                .product();
            room -= cells * variable.ty.bytes() as f64;
            shapes.push((id, levels));
        }
        if room < 0.0 {
            return Err(Error::TooLarge(sizes::spell(region, sizes)));
        }
        for (id, levels) in shapes {
            let origin = heap.place(id, &levels, None);
            heap.layout.arguments.push(origin);
        }
        let shown = region.parameters.iter().zip(&heap.layout.sizes);
        Ok(Self {
            captured: false,
            constants: shown.map(|(shown, size)| shown.value.filter(|it| it == size)).collect(),
            image: save_image(&heap.image, workshop.folder())?,
            layout: heap.layout,
        })
    }
}

struct Heap<'a> {
    region: &'a Region,
    sizes: &'a Point,
    layout: Layout,
    image: Vec<u8>,
    random: Rng,
}

impl Heap<'_> {
    /// Allocates and fills a variable, or its row with this number. Returns the address of
    /// position 0.
    fn place(&mut self, id: VariableId, levels: &[Range<i64>], row: Option<i64>) -> usize {
        let (reach, inner) = (&levels[0], &levels[1..]);
        let ty = self.region[id].ty;
        let width = if inner.is_empty() { ty.bytes() } else { POINTER_BYTES };
        let bytes = self.allocate((reach.end - reach.start) as usize * width);
        let diagonal = self.diagonal(id, reach, row);
        for (position, at) in reach.clone().zip(bytes.clone().step_by(width)) {
            if inner.is_empty() {
                let value = match ty {
                    Type::Bool => self.random.u8(0..=1).into(),
                    _ if ty.is_float() => 0.5 + self.random.f64() + diagonal(position),
                    _ => self.random.u8(1..=9).into(),
                };
                cell::store(ty, value, &mut self.image[at..at + width]);
            } else {
                let target = self.place(id, inner, Some(position));
                self.layout.pointers.push((at, target));
            }
        }
        if inner.is_empty() {
            self.layout.add_cells(self.region, id, bytes.clone());
        }
        bytes.start + reach.start.unsigned_abs() as usize * width
    }

    /// What to add at each position, so that a matrix's diagonal outweighs the rest of its row.
    fn diagonal(
        &self,
        id: VariableId,
        reach: &Range<i64>,
        row: Option<i64>,
    ) -> impl Fn(i64) -> f64 + use<> {
        let (first, step, columns) = match (&self.region[id].storage, row) {
            (Storage::Array { extents }, _) if extents.len() == 1 => {
                let columns = extents[0].evaluate(self.sizes).max(0);
                (0, columns + 1, columns)
            }
            (Storage::Rows { rank: 2 }, Some(row)) => (row, i64::MAX, reach.end),
            _ => (0, i64::MAX, 0),
        };
        move |position| if (position - first) % step == 0 { 2.0 * columns as f64 } else { 0.0 }
    }

    fn allocate(&mut self, bytes: usize) -> Range<usize> {
        let alignment = if bytes >= OWN_PAGES_FROM { PAGE_BYTES } else { HEADER_BYTES };
        let start = self.image.len().next_multiple_of(alignment) + HEADER_BYTES;
        self.image.resize(start + bytes, 0);
        start..start + bytes
    }
}
