//! The same bench at smaller sizes.

use super::inputs::Layout;
use super::{Bench, Error, Inputs, Workshop, extent};
use crate::ir::{Point, Region, Storage};

impl Bench {
    /// A bench at these sizes, unless there can be no inputs for them.
    pub fn shortened(&self, sizes: &Point) -> Result<Option<Self>, Error> {
        let workshop = self.workshop.annex()?;
        let inputs = self.inputs.at(&self.region, sizes, &workshop);
        match inputs.and_then(|inputs| Self::new(self.region.clone(), inputs, workshop)) {
            Err(Error::NeedsRealData(_) | Error::Original(_)) => Ok(None),
            bench => bench.map(Some),
        }
    }
}

impl Inputs {
    /// The same memory if it serves these sizes, and else seeded inputs.
    fn at(&self, region: &Region, sizes: &Point, workshop: &Workshop) -> Result<Self, Error> {
        let values: Vec<_> = sizes.parameters.values().copied().collect();
        let constants = self.constants.iter().zip(&values).map(|(it, &size)| it.and(Some(size)));
        let constants = constants.collect();
        if !self.serves(region, sizes)? {
            return Ok(Self { constants, ..Self::seeded(region, sizes, workshop)? });
        }
        let layout = Layout { sizes: values, ..self.layout.clone() };
        Ok(Self { constants, layout, ..self.clone() })
    }

    /// Whether at these sizes every row is as long, and the region touches nothing beyond the image.
    fn serves(&self, region: &Region, sizes: &Point) -> Result<bool, Error> {
        let own = self.point();
        for (id, variable) in region.arguments() {
            if let Storage::Array { extents } = &variable.storage
                && extents.iter().any(|extent| extent.evaluate(sizes) != extent.evaluate(&own))
            {
                return Ok(false);
            }
            let (wanted, held) =
                (extent::reaches(region, id, sizes)?, extent::reaches(region, id, &own)?);
            let mut levels = wanted.into_iter().zip(held).map(|(wanted, held)| wanted.zip(held));
            if !levels.all(|it| it.is_some_and(|(a, b)| b.start <= a.start && a.end <= b.end)) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
