//! Pictures of a nest's iteration space, with its dependences and tiles.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;

use super::Error;
use super::chart::{Chart, Ink, Mark, Scale};
use super::page::{Block, Figure, Page};
use crate::analysis::Points;
use crate::ir::{Leaf, Point, Region, Schedule};
use crate::measure::format_sizes;

const MOST_STEPS: usize = 200_000;
/// More points than this run into one another.
const MOST_SHOWN: usize = 1600;
const KINDS: [&str; 3] = ["flow", "anti", "output"];

/// What to draw of one region.
pub struct Drawing<'a> {
    /// The region.
    pub region: &'a Region,
    /// Its order after a recipe, if there is one.
    pub after: Option<&'a Schedule>,
    /// A value for every parameter.
    pub sizes: Point,
    /// The names of two loops, or none for the outermost two of the deepest statement.
    pub loops: &'a [String],
}

/// A statement's number, and its counters.
type Identity = (usize, Vec<i64>);

/// One run of a statement, in some order.
struct Instance<'a> {
    leaf: &'a Leaf,
    point: Point,
    identity: Identity,
}

/// A page with each region before and after.
pub fn iteration_spaces(source: &str, drawings: &[Drawing]) -> Result<Page, Error> {
    let mut blocks = Vec::new();
    for drawing in drawings {
        let Drawing { region, sizes, .. } = drawing;
        let named = sizes.parameters.iter().map(|(&at, it)| (&region.parameters[at].name, it));
        let named = format_sizes(named);
        blocks.push(Block::Heading(format!("{} ({named})", region.name)));
        let before = drawing.instances(&region.schedule)?;
        let dependences = drawing.dependences(&before);
        let mut figures = vec![drawing.figure("As written", &before, &dependences)?];
        if let Some(after) = drawing.after {
            let after = drawing.instances(after)?;
            figures.push(drawing.figure("After the recipe", &after, &dependences)?);
        }
        blocks.push(Block::Figures(figures.into_iter().flatten().collect()));
        blocks.push(Block::code("Original", &String::from_utf8_lossy(&region.site.original), true));
    }
    Ok(Page { title: format!("Tilewright: iteration spaces of {source}"), blocks })
}

impl Drawing<'_> {
    /// In the order in which they run, jamming and vectors aside.
    fn instances<'a>(&self, schedule: &'a Schedule) -> Result<Vec<Instance<'a>>, Error> {
        let mut timed = Vec::new();
        for (at, leaf) in schedule.leaves.iter().enumerate() {
            let places = (0..leaf.depth()).map(|it| schedule.span_of(at, it).start).collect_vec();
            let points = Points::new(&leaf.domain, leaf.depth(), &self.sizes)?.list(MOST_STEPS);
            for levels in points.ok_or_else(|| self.too_many())? {
                let time = places.iter().copied().zip(levels.iter().copied()).chain([(at, 0)]);
                let time = time.collect_vec();
                let point = Point { levels, ..self.sizes.clone() };
                let counters = leaf.counters.iter().map(|it| it.evaluate(&point)).collect();
                timed.push((time, Instance { leaf, point, identity: (leaf.statement, counters) }));
            }
        }
        Ok(timed.into_iter().sorted_by(|a, b| a.0.cmp(&b.0)).map(|(_, it)| it).collect())
    }

    /// Those on arrays that no others imply, for each of [`KINDS`], found by running the nest.
    fn dependences<'a>(&self, original: &'a [Instance]) -> [Vec<[&'a Identity; 2]>; 3] {
        let [mut flow, mut anti, mut output] = [Vec::new(), Vec::new(), Vec::new()];
        let mut cells: HashMap<_, (Option<&Identity>, Vec<&Identity>)> = HashMap::new();
        for Instance { identity, .. } in original {
            let counters = Point { levels: identity.1.clone(), ..self.sizes.clone() };
            for reference in self.region.statements[identity.0].action.references() {
                let Some(cell) = reference.access.cell().filter(|it| !it.is_empty()) else {
                    continue;
                };
                let cell = cell.iter().map(|at| at.evaluate(&counters)).collect_vec();
                let (writer, readers) = cells.entry((reference.access.variable, cell)).or_default();
                if reference.writes {
                    let previous = writer.replace(identity).filter(|_| readers.is_empty());
                    output.extend(previous.map(|writer| [writer, identity]));
                    anti.extend(readers.drain(..).map(|reader| [reader, identity]));
                } else {
                    flow.extend(writer.map(|writer| [writer, identity]));
                    readers.push(identity);
                }
            }
        }
        [flow, anti, output]
    }

    /// The loops that are drawn, the outer one first as these instances have them.
    fn axes(&self, instances: &[Instance]) -> Result<Vec<String>, Error> {
        let leaves = &self.region.schedule.leaves;
        let names = |leaf: &Leaf| leaf.loops.iter().map(|it| it.name.clone()).collect_vec();
        let deepest = leaves.iter().rev().max_by_key(|leaf| leaf.depth()).map(names);
        let mut axes = self.loops.to_vec();
        if axes.is_empty() {
            axes.extend(deepest.into_iter().flatten().take(2));
        }
        let has_all = |leaf: &Leaf| axes.iter().all(|name| leaf.level_of(name).is_some());
        if !leaves.iter().any(has_all) {
            let loops = leaves.iter().flat_map(names).unique().join(", ");
            return Err(Error::NoSuchLoops { region: self.region.name.clone(), loops });
        }
        let drawn = instances.iter().map(|it| it.leaf).filter(|leaf| has_all(leaf));
        if let Some(leaf) = drawn.max_by_key(|leaf| leaf.depth()) {
            axes.sort_by_key(|name| leaf.level_of(name));
        }
        Ok(axes)
    }

    fn figure(
        &self,
        title: &str,
        instances: &[Instance],
        dependences: &[Vec<[&Identity; 2]>; 3],
    ) -> Result<Option<Figure>, Error> {
        let axes = self.axes(instances)?;
        let Some((inner, outer)) = axes.split_last() else { return Ok(None) };
        let (mut places, mut tiles) = (HashMap::new(), HashMap::new());
        for Instance { leaf, point, identity } in instances {
            let along = |name: &String| Some(point.levels[leaf.level_of(name)?]);
            let Some(place) = along(inner).zip(outer.first().map_or(Some(0), along)) else {
                continue;
            };
            places.insert(identity, place);
            let written = &self.region.schedule.leaves[leaf.statement];
            let added = leaf.loops.iter().zip(&point.levels);
            let tile = added.filter(|(it, _)| written.level_of(&it.name).is_none());
            tiles.entry(place).or_insert_with(|| tile.map(|(_, at)| *at).collect_vec());
        }
        if tiles.len() > MOST_SHOWN {
            return Err(self.too_many());
        }
        let real = |(x, y): (i64, i64)| (x as f64, y as f64);
        let up = outer.first().map_or_else(String::new, |name| format!("{name} (outer loop)"));
        let across = Scale::Whole.titled(format!("{inner} (inner loop)"));
        let mut chart = Chart::new(across, Scale::Whole.titled(up));
        for (place, tile) in tiles.iter().filter(|(_, tile)| !tile.is_empty()).sorted() {
            // Tiles that touch, if only at a corner, get different colours.
            let colour = tile.iter().rev().zip([1, 2, 3].iter().cycle()).map(|(at, by)| at * by);
            let ink = Ink::Nth(colour.sum::<i64>().rem_euclid(5) as usize);
            chart.add("", Mark::Squares(0.25, String::new()), ink, [real(*place)]);
        }
        let mut drawn = BTreeSet::new();
        for (at, (kind, pairs)) in KINDS.iter().zip(dependences).enumerate() {
            let ends = pairs.iter().filter_map(|[a, b]| Some([*places.get(a)?, *places.get(b)?]));
            let fresh = ends.filter(|ends| ends[0] != ends[1] && drawn.insert(*ends));
            chart.add(kind, Mark::Arrows, Ink::Nth(at), fresh.flatten().map(real));
        }
        chart.add("iteration", Mark::Dots, Ink::Grey, tiles.keys().copied().sorted().map(real));
        let caption = "Rows run from the bottom up, each from left to right, and a shaded tile \
                       runs as a whole. Other loops are folded into each dot. Arrows are direct \
                       dependences between cells of arrays, one for each pair of dots.";
        chart.figure("iterations", title, caption)
    }

    fn too_many(&self) -> Error {
        Error::TooManyPoints(self.region.name.clone())
    }
}
