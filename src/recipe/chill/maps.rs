//! The commands that map iterations. Each leaves the statements in the loops that they share.

use itertools::Itertools;
use rhai::Dynamic;

use super::Result;
use super::levels::{Stride, simplest};
use super::nest::{Leaves, Nest};
use crate::ir::{Affine, unused_name};
use crate::recipe::arguments::{Argument, Arguments, OneOrMore, argument};
use crate::recipe::error::Problem;
use crate::transform::Primitive;

/// A number that is small enough for arithmetic on bounds.
#[derive(Clone, Copy)]
pub struct Amount(pub i64);

argument!(Amount, "an integer no further than 1048576 from 0", |value| {
    i64::read(value).filter(|amount| amount.unsigned_abs() <= 1 << 20).map(Amount)
});

pub fn permute(nest: &mut Nest, given: &mut Arguments) -> Result<()> {
    let (leaves, order): (Leaves, Vec<i64>) = if given.next_is_list() {
        let first: Vec<i64> = given.required()?;
        match given.optional()? {
            Some(order) => (nest.leaves_of(&first)?, order),
            None => (nest.all(), first),
        }
    } else {
        let leaves = match (given.required()?, given.required()?) {
            (_, 0) => nest.all(),
            (statement, level) => nest.loop_around(statement, level)?.0,
        };
        (leaves, given.required()?)
    };
    let levels: Vec<usize> = order.iter().map(|&level| nest.level(level)).try_collect()?;
    let top = levels.iter().copied().min().unwrap_or(0);
    if !levels.iter().copied().sorted().eq(top..top + levels.len()) {
        let message = format!("{order:?} must list levels that follow one another, each once");
        return Err(Problem::Step(message));
    }
    nest.is_regrouped = true;
    let moved =
        (top..).zip(&levels).filter(|(place, level)| place != *level).map(|(place, _)| place);
    if let Some((first, last)) = moved.minmax().into_option() {
        nest.deepen(&leaves, last)?;
        let order = levels[first - top..=last - top].iter().copied();
        if nest.shared(&leaves) > last && nest.in_loop(leaves[0], first).len() == leaves.len() {
            let order = order.map(|level| nest.loop_at(&leaves, level)).collect();
            nest.step(&leaves, Primitive::Permute { order })?;
        } else {
            let names = nest.names(leaves[0], last + 1);
            let outputs = (0..first).chain(order).map(|level| names[level].clone()).collect_vec();
            nest.remap(&leaves, &names, &outputs)?;
        }
    }
    nest.regroup(&leaves, top..usize::MAX);
    Ok(())
}

/// Tiles all that is in the loop at the outer level. The first tile starts where the loop does,
/// less the offset, and rounded down to the multiple.
pub fn tile(nest: &mut Nest, given: &mut Arguments) -> Result<()> {
    let (statement, level, Amount(size)) =
        (given.required()?, given.required()?, given.required()?);
    let mut or = |default| given.optional().map(|read| read.map_or(default, |Amount(read)| read));
    let (outer, method, offset, multiple) = (or(1)?, or(0)?, or(0)?, or(1)?);
    let complaint = if outer > level {
        "an outer level that is not inside the tiled loop"
    } else if size < 0 || offset < 0 || multiple < 1 {
        "a size and an offset from 0, and a multiple from 1"
    } else if !(0..=1).contains(&method) {
        "strided or counted as its method"
    } else {
        let level = nest.level(level)?;
        let (leaves, outer) = nest.loop_around(statement, outer)?;
        nest.deepen(&leaves, level)?;
        let first = simplest(&nest.ends(&leaves, level, outer)?.0);
        let start = nest.value(leaves[0], level).with(level, &first) - offset;
        let start = start.floor_div(multiple) * multiple;
        let names = nest.names(leaves[0], usize::MAX);
        let name = add_tile_loop(nest, &leaves, [outer, level], size, &start)?;
        if method == 0 && size > 0 {
            let stride = Stride { name, size, start, outer: names };
            leaves
                .iter()
                .for_each(|&leaf| nest.strides.entry(leaf).or_default().push(stride.clone()));
        }
        return Ok(());
    };
    Err(given.misuse(&format!("needs {complaint}")))
}

fn add_tile_loop(
    nest: &mut Nest,
    leaves: &[usize],
    [outer, level]: [usize; 2],
    size: i64,
    start: &Affine,
) -> Result<String> {
    let from_start = nest.value(leaves[0], level) - start;
    if size > 0 && from_start == Affine::level(level) && nest.shared(leaves) > level {
        let (loops, place) =
            (vec![nest.loop_at(leaves, level)], (outer > 0).then(|| nest.loop_at(leaves, outer)));
        nest.step(leaves, Primitive::Tile { loops, sizes: vec![size.into()], place })?;
    } else {
        let names = nest.names(leaves[0], from_start.depth().max(level + 1));
        let is_taken =
            |name: &str| leaves.iter().any(|&leaf| nest.leaf(leaf).level_of(name).is_some());
        let name = unused_name(&format!("{}_tile", names[level]), is_taken);
        let number = if size == 0 { 0.into() } else { from_start.floor_div(size) };
        let mut outputs = names.clone();
        outputs.insert(outer, format!("{name} = {}", nest.spell(&number, &names)));
        let neighbours = leaves
            .iter()
            .copied()
            .array_windows()
            .map(|pair: [usize; 2]| (pair, nest.shared(&pair)))
            .collect_vec();
        nest.remap(leaves, &names, &outputs)?;
        for (pair, shared) in neighbours.into_iter().filter(|(_, shared)| *shared < names.len()) {
            nest.step(&pair, Primitive::Fuse { target: nest.loop_at(&pair, shared) })?;
        }
    }
    Ok(nest.leaf(leaves[0]).loops[outer].name.clone())
}

pub fn skew(nest: &mut Nest, given: &mut Arguments) -> Result<()> {
    let (leaves, level) = (nest.read_statements(given)?, nest.level(given.required()?)?);
    let OneOrMore(factors) = given.required()?;
    combine(nest, &leaves, level, &factors)
}

pub fn scale(nest: &mut Nest, given: &mut Arguments) -> Result<()> {
    let (leaves, level) = (nest.read_statements(given)?, nest.level(given.required()?)?);
    combine(nest, &leaves, level, &[vec![Amount(0); level], vec![given.required()?]].concat())
}

pub fn reverse(nest: &mut Nest, given: &mut Arguments) -> Result<()> {
    let (leaves, level) = (nest.read_statements(given)?, nest.level(given.required()?)?);
    combine(nest, &leaves, level, &[vec![Amount(0); level], vec![Amount(-1)]].concat())
}

/// Makes the loop at `level` the sum of the loops times these factors.
fn combine(nest: &mut Nest, leaves: &[usize], level: usize, factors: &[Amount]) -> Result<()> {
    let used = factors.iter().rposition(|Amount(factor)| *factor != 0).unwrap_or(0);
    let last = nest.level(used.max(level) as i64 + 1)?;
    nest.deepen(leaves, last)?;
    replace(nest, leaves, level, &sum(nest, leaves[0], &factors[..factors.len().min(last + 1)]))
}

fn sum(nest: &Nest, leaf: usize, factors: &[Amount]) -> Affine {
    let terms =
        factors.iter().enumerate().map(|(level, Amount(factor))| nest.value(leaf, level) * *factor);
    terms.fold(Affine::default(), |sum, term| sum + term)
}

/// Makes the loop at `level` hold `value`, by the plainest step that does.
fn replace(nest: &mut Nest, leaves: &[usize], level: usize, value: &Affine) -> Result<()> {
    let (target, added) = (nest.loop_at(leaves, level), value.clone() - Affine::level(level));
    let is_skew = |&by: &usize| by != level && added == Affine::level(by) * added.coefficient(by);
    if let Some(amount) = added.as_constant() {
        nest.step(leaves, Primitive::Shift { target, amount: amount.into() })?;
    } else if let Some(by) = (0..added.depth()).find(is_skew) {
        let (by, factor) = (nest.loop_at(leaves, by), added.coefficient(by).into());
        nest.step(leaves, Primitive::Skew { target, by, factor })?;
    } else {
        let names = nest.names(leaves[0], value.depth().max(level + 1));
        let mut outputs = names.clone();
        outputs[level] = nest.spell(value, &names);
        nest.remap(leaves, &names, &outputs)?;
    }
    nest.forget_stride(leaves, level);
    Ok(())
}

pub fn shift(nest: &mut Nest, given: &mut Arguments) -> Result<()> {
    let (leaves, level) = (nest.read_statements(given)?, nest.level(given.required()?)?);
    let Amount(amount) = given.required()?;
    nest.deepen(&leaves, level)?;
    replace(nest, &leaves, level, &(nest.value(leaves[0], level) + amount))
}

pub fn shift_to(nest: &mut Nest, given: &mut Arguments) -> Result<()> {
    let ((leaves, level), Amount(start)) = (nest.read_loop(given)?, given.required()?);
    let (value, first) =
        (nest.value(leaves[0], level), simplest(&nest.ends(&leaves, level, level)?.0));
    replace(nest, &leaves, level, &(value.clone() - value.with(level, &first) + start))
}

/// A row may end with a constant.
pub fn nonsingular(nest: &mut Nest, given: &mut Arguments) -> Result<()> {
    let (rows, leaves): (Vec<Vec<Amount>>, _) = (given.required()?, nest.all());
    let depth = leaves.iter().map(|&leaf| nest.leaf(leaf).depth()).max().unwrap_or(0);
    if rows.len() != depth || rows.iter().any(|row| !(depth..=depth + 1).contains(&row.len())) {
        return Err(
            given.misuse(&format!("needs a row and a column for each of the {depth} levels"))
        );
    }
    nest.deepen(&leaves, nest.level(depth as i64)?)?;
    let names = nest.names(leaves[0], depth);
    let output = |row: &Vec<Amount>| {
        let constant = row.get(depth).map_or(0, |Amount(constant)| *constant);
        nest.spell(&(sum(nest, leaves[0], &row[..depth]) + constant), &names)
    };
    let outputs = rows.iter().map(output).collect_vec();
    nest.strides.clear();
    nest.remap(&leaves, &names, &outputs).map(drop)
}
