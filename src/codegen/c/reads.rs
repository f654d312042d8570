//! What the vector statements of one block are sure to read in all their lanes.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use crate::codegen::code::Code;
use crate::ir::{Access, Reference};

pub struct Reads<'a> {
    times: HashMap<&'a Access, usize>,
    written: HashSet<&'a Access>,
}

impl<'a> Reads<'a> {
    /// Of the statements directly in `code`.
    pub fn of(code: &'a [Code]) -> Self {
        let references = code.iter().flat_map(|code| match code {
            Code::Vector(vector) if vector.mask.is_none() => vector.action.references(),
            _ => Vec::new(),
        });
        let (writes, reads): (Vec<Reference>, Vec<_>) = references.partition(|each| each.writes);
        Self {
            times: reads.iter().filter(|each| each.certain).map(|each| each.access).counts(),
            written: writes.iter().map(|each| each.access).collect(),
        }
    }

    pub fn contains(&self, cell: &Access) -> bool {
        self.times.contains_key(cell)
    }

    /// Whether one load serves several uses.
    pub fn is_shared(&self, cell: &Access) -> bool {
        self.times.get(cell) > Some(&1) && !self.written.contains(cell)
    }
}
