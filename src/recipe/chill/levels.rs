//! CHiLL's levels. It gives every statement as many as the deepest has, and a strided tile loop
//! holds the first iteration of its tile, where ours holds the tile's number.

use itertools::Itertools;

use super::Result;
use super::nest::Nest;
use crate::ir::{Affine, Bound, Condition, Term, unused_name};
use crate::recipe::error::Problem;
use crate::recipe::words::words;
use crate::transform::{Created, Primitive, StepError};

/// A tile loop whose value in CHiLL is `start` plus `size` times ours.
#[derive(Clone)]
pub struct Stride {
    pub name: String,
    pub size: i64,
    /// In terms of `outer`.
    pub start: Affine,
    /// The names of the loops that were around it when it was made.
    pub outer: Vec<String>,
}

impl Nest {
    /// The names of a leaf's first `count` loops.
    pub fn names(&self, leaf: usize, count: usize) -> Vec<String> {
        self.leaf(leaf).loops.iter().take(count).map(|each| each.name.clone()).collect()
    }

    /// What CHiLL's loop at `level` holds, in terms of a leaf's levels.
    pub fn value(&self, number: usize, level: usize) -> Affine {
        let leaf = self.leaf(number);
        let mut strides = self.strides.get(&number).into_iter().flatten();
        let Some(stride) = strides.find(|it| leaf.level_of(&it.name) == Some(level)) else {
            return Affine::level(level);
        };
        let now =
            |outer: usize| leaf.level_of(&stride.outer[outer]).map_or(0.into(), Affine::level);
        Affine::level(level) * stride.size + stride.start.map_levels(now)
    }

    /// Notes that the loop at `level` holds what CHiLL's does.
    pub fn forget_stride(&mut self, leaves: &[usize], level: usize) {
        for &leaf in leaves {
            let name = self.leaf(leaf).loops[level].name.clone();
            self.strides.entry(leaf).or_default().retain(|stride| stride.name != name);
        }
    }

    /// A value as a step's formula, with these names for the levels.
    pub fn spell(&self, value: &Affine, names: &[String]) -> String {
        let terms = value.terms().iter().map(|(term, factor)| {
            let term = match term {
                Term::Level(level) => names[*level].clone(),
                Term::Parameter(number) => {
                    let size = &self.draft.region().parameters[*number];
                    let is_plain = words(&size.spelling).eq([&size.spelling]);
                    if is_plain { size.spelling.clone() } else { size.name.clone() }
                }
                Term::Floor(inner, divisor) => {
                    let inner = self.spell(inner, names);
                    let inner = if inner.contains(' ') { format!("({inner})") } else { inner };
                    format!("[{inner} / {divisor}]")
                }
            };
            match factor {
                1 => term,
                -1 => format!("-{term}"),
                _ => format!("{factor} * {term}"),
            }
        });
        let has_constant = value.offset() != 0 || value.terms().is_empty();
        terms
            .chain(has_constant.then(|| value.offset().to_string()))
            .join(" + ")
            .replace("+ -", "- ")
    }

    /// Maps the first loops of the leaves, which have these `names`, to `outputs`.
    pub fn remap(
        &mut self,
        leaves: &[usize],
        names: &[String],
        outputs: &[String],
    ) -> Result<Created> {
        let map = format!("[{}] -> [{}]", names.join(", "), outputs.join(", "));
        self.step(leaves, Primitive::Remap { map })
    }

    /// Bounds on the leaves' loops at `level`, in terms of the first `kept`.
    pub fn ends(&self, leaves: &[usize], level: usize, kept: usize) -> Result<(Bound, Bound)> {
        let domains = Condition::any(leaves.iter().map(|&leaf| self.leaf(leaf).domain.clone()));
        let ends = domains.range(&Affine::level(level), kept).map_err(StepError::from)?;
        ends.ok_or_else(|| Problem::Step(format!("the loop at level {} never runs", level + 1)))
    }

    /// Gives a loop at `level` to each of the leaves that lacks one. It has a single iteration, which
    /// is not after the first of the next deeper loop, or else is after the last of the one before.
    pub fn deepen(&mut self, leaves: &[usize], level: usize) -> Result<()> {
        for (_, own) in self.statements_in(leaves) {
            for depth in self.leaf(own[0]).depth()..=level {
                self.add_loop(&own, depth)?;
            }
        }
        Ok(())
    }

    fn add_loop(&mut self, own: &[usize], level: usize) -> Result<()> {
        let (schedule, names) = (self.schedule(), self.names(own[0], level));
        let at = schedule.position(own[0]);
        let hosts = schedule.leaves.iter().positions(|leaf| leaf.depth() > level);
        let nearest =
            |&host: &usize| (schedule.shared(host, at), host > at, usize::MAX - host.abs_diff(at));
        let host = hosts.max_by_key(nearest).expect("some statement has each level");
        let (is_next, host) = (host > at, schedule.leaves[host].number);
        let (first, last) = self.ends(&[host], level, level)?;
        let value = match simplest(&first) {
            _ if !is_next => simplest(&last) + 1,
            // CHiLL's own choice is 0. In Fortran, and where the start varies, its scripts were
            // written for a release that chose the start.
            first if self.draft.region().site.fortran.is_some() => first,
            first => first.as_constant().map_or(first, |first| first.min(0).into()),
        };
        let name = unused_name(&self.leaf(host).loops[level].name, |name| {
            names.iter().any(|it| it == name)
        });
        let outputs = [names.clone(), vec![format!("{name} = {}", self.spell(&value, &names))]];
        let inputs = if level == 0 { vec![format!("no_{name}")] } else { names };
        self.remap(own, &inputs, &outputs.concat())?;
        if self.is_regrouped && self.shared(&[own[0], host]) == level {
            self.fuse_if_legal(&[own, &[host]].concat(), level);
        }
        Ok(())
    }
}

/// The value in a bound that CHiLL works from: it prefers constants, and sizes to loops.
pub fn simplest(bound: &Bound) -> Affine {
    let cost = |(term, _): &(Term, i64)| match term {
        Term::Parameter(_) => 2,
        Term::Level(_) => 5,
        Term::Floor(..) => 15,
    };
    let values = bound.values().into_iter();
    values
        .min_by_key(|value| value.terms().iter().map(cost).sum::<u32>())
        .expect("a bound has a value")
        .clone()
}
