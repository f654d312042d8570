//! Inputs loaded into a worker's memory.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::cell;
use super::inputs::{Layout, PAGE_BYTES, POINTER_BYTES};

/// A kernel's memory, and what it takes to start afresh.
pub(super) struct Image<'a> {
    layout: &'a Layout,
    buffer: Vec<u8>,
    /// Where in the buffer the image starts, at a page boundary.
    start: usize,
    /// The first contents of each written block.
    pristine: Vec<Vec<u8>>,
}

impl<'a> Image<'a> {
    pub fn load(path: &Path, layout: &'a Layout) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let length = file.metadata()?.len() as usize;
        // A page on either side keeps a stray access away from the worker's own data.
        let mut buffer = vec![0; length + 3 * PAGE_BYTES];
        let start = buffer.as_ptr().align_offset(PAGE_BYTES) + PAGE_BYTES;
        file.read_exact(&mut buffer[start..start + length])?;
        let mut image = Self { layout, buffer, start, pristine: Vec::new() };
        image.link();
        let blocks = layout.written.iter();
        image.pristine = blocks.map(|block| image.bytes()[block.bytes.clone()].to_vec()).collect();
        Ok(image)
    }

    /// The address of each argument.
    pub fn arguments(&mut self) -> Vec<*mut u8> {
        let base = self.bytes().as_mut_ptr();
        self.layout.arguments.iter().map(|&offset| base.wrapping_add(offset)).collect()
    }

    /// Undoes a run.
    pub fn restore(&mut self) {
        for (block, pristine) in self.layout.written.iter().zip(&self.pristine) {
            self.buffer[self.start..][block.bytes.clone()].copy_from_slice(pristine);
        }
    }

    /// The blocks that outlive the region, one after another.
    pub fn results(&mut self) -> Vec<u8> {
        // A block may be wide enough to cover pointers, which differ from one worker to the next.
        self.set_pointers(0);
        let mut results = Vec::new();
        for block in self.layout.written.iter().filter(|block| block.outlives) {
            let start = results.len();
            results.extend_from_slice(&self.bytes()[block.bytes.clone()]);
            cell::normalise(block.ty, &mut results[start..]);
        }
        self.link();
        results
    }

    fn bytes(&mut self) -> &mut [u8] {
        &mut self.buffer[self.start..]
    }

    fn link(&mut self) {
        let base = self.bytes().as_mut_ptr().expose_provenance();
        self.set_pointers(base);
    }

    fn set_pointers(&mut self, base: usize) {
        for &(at, target) in &self.layout.pointers {
            self.bytes()[at..at + POINTER_BYTES].copy_from_slice(&(base + target).to_ne_bytes());
        }
    }
}
