//! Variations on a kernel, which show whether a gain depends on one size or type.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use clap::Args;

use crate::suite::Entry;

// Changes to kernels that have a `Benchmark size:` line.
#[derive(Args)]
pub struct Setting {
    /// Multiply every size by this
    #[arg(long, value_name = "FACTOR")]
    scale: Option<f64>,
    /// Then round it to a power of two
    #[arg(long)]
    power_of_two: bool,
    /// Then lower it to this
    #[arg(long, value_name = "N")]
    at_most: Option<i64>,
    /// Write `float` for every `double`
    #[arg(long)]
    float: bool,
}

impl Setting {
    /// The changed kernel. If its text changes, its file is a copy in `scratch`.
    pub fn apply(&self, mut entry: Entry, scratch: &Path) -> Result<Entry> {
        let resizes = self.scale.is_some() || self.power_of_two || self.at_most.is_some();
        ensure!(
            !entry.sizes.is_empty() || !(resizes || self.float),
            "its program sets sizes and types, so change them with flags after `--`"
        );
        for (_, size) in &mut entry.sizes {
            let scaled = (*size as f64 * self.scale.unwrap_or(1.0)).max(1.0);
            let rounded = if self.power_of_two { scaled.log2().round().exp2() } else { scaled };
            *size = (rounded.round() as i64).min(self.at_most.unwrap_or(i64::MAX));
        }
        if self.float {
            let copy = scratch.join(format!("{}.c", entry.name));
            fs::write(&copy, fs::read_to_string(&entry.path)?.replace("double", "float"))?;
            entry.path = copy;
        }
        Ok(entry)
    }
}
