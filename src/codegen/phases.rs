//! Separates a loop's full groups of iterations from its partial ones.
//!
//! A loop runs over every value that some iteration of the groups around it needs. In its *core*,
//! all of them need every value, so statements run untested and as widely as the loop asks. The
//! edges on either side run narrow, under tests and masks.

use super::lanes::{End, Group, Groups};
use super::scan::{Item, Loop};
use crate::ir::{Affine, Bound, Condition};

/// A stretch of a loop that has code of its own.
pub struct Stretch {
    /// It runs while the variable is at most this.
    pub last: Bound,
    pub group: Group,
    /// How many groups follow one another in the body.
    pub unroll: usize,
    /// Whether it stays away from both ends of the loop.
    pub has_margins: bool,
    /// What holds for the variable meanwhile.
    pub facts: Condition,
}

/// The variable's first value, and the stretches in order. It may start up to `early` values before.
/// The widest stretch stays `margin` values away from both ends.
pub fn stretches(
    each: &Loop,
    level: usize,
    around: &Groups,
    early: i64,
    margin: Option<i64>,
) -> (Bound, Vec<Stretch>) {
    let (core_first, core_last) = core(each, level);
    let (core_first, core_last) =
        (around.extreme(&core_first, End::High), around.extreme(&core_last, End::Low));
    let (first, last) =
        (around.extreme(&each.first, End::Low), around.extreme(&each.last, End::High));
    let variable = Bound::from(Affine::level(level));
    let stretch = |from: &Bound, to: Bound, copies, unroll| Stretch {
        facts: (from.at_most(&variable) & variable.at_most(&to)).convex_part(),
        last: to,
        has_margins: false,
        group: Group { level, step: each.step, copies, lanes: each.mode.lanes },
        unroll,
    };
    let full = |copies: usize, unroll: usize| {
        let reach = ((copies * unroll * each.mode.lanes) as i64 - 1) * each.step;
        stretch(&core_first, core_last.plus(-reach), copies, unroll)
    };

    if each.mode.curve.is_some() {
        return (first.clone(), vec![stretch(&first, last, 1, 1)]);
    }
    let mut stretches = Vec::new();
    let (has_margins, margin) = (margin.is_some(), margin.unwrap_or(0));
    let inside = core_first.plus(margin);
    if inside != first || early > 0 {
        let before_core = Bound::least([inside.plus(-1), last.clone()]).expect("there are two");
        stretches.push(stretch(&first.plus(-early), before_core, 1, 1));
    }
    let is_innermost = each.body.items.iter().all(|(_, item)| matches!(item, Item::Task(_)));
    let (jam, unroll, is_vector) = (each.mode.jam, each.mode.unroll, each.mode.lanes > 1);
    let widest = stretch(&inside, full(jam, unroll).last.plus(-margin), jam, unroll);
    stretches.push(Stretch { has_margins, ..widest });
    if !is_vector && jam > 3 && !is_innermost {
        // A single row has too few chains to hide the latency of its additions.
        stretches.push(full(2, 1));
    }
    if !is_vector && jam * each.mode.unroll > 1 {
        stretches.push(full(1, 1));
    }
    if is_vector || core_last != last {
        stretches.push(stretch(&core_first, last, 1, 1));
    }
    (each.start(&first, &around.first(&each.offset)), stretches)
}

/// The loop's range, less the few iterations at its ends that only some of its body runs in.
fn core(each: &Loop, level: usize) -> (Bound, Bound) {
    let (mut firsts, mut lasts) = (vec![each.first.clone()], vec![each.last.clone()]);
    let tests = each.body.items.iter().flat_map(|(guard, _)| guard.conjuncts());
    for test in tests.filter(|test| matches!(test, Condition::NonNegative(_))) {
        let is_near = |end: &Bound, own: &Bound| {
            own.values().into_iter().any(|value| end.distance_to(&value.into()).is_some())
        };
        let (first, last) = test.bounds(level);
        firsts.extend(first.filter(|first| is_near(first, &each.first)));
        lasts.extend(last.filter(|last| is_near(last, &each.last)));
    }
    Bound::greatest(firsts).zip(Bound::least(lasts)).expect("the loop's own bounds are there")
}
