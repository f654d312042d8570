//! HSLOT's tags and clauses. Case does not matter in them.

use itertools::Itertools;

use super::clause::{Clause, Clauses, list};
use super::nest::{Handle, Nest};
use super::{Result, refuse};
use crate::ir::{Directive, unused_name};
use crate::recipe::engine::name_in;
use crate::recipe::error::choices;

/// A typical call of each clause.
const USAGES: &[&str] = &[
    "loop(L)",
    "unroll(L, 4)",
    "split(L, round(4) or evenodd or middle, L1, L2)",
    "fork(L, multiple(4), LTHEN, LELSE)",
    "peel(L, first(2), last(1))",
    "nest(L, interleave(J, 4) or simple(J, 1, M, 2) or pick([L1, L2]), LNEW)",
    "openmp(for, L)",
    "fission(L, [L1, L2], [before, after or both or none], [LI1, LI2])",
    "hoists(L)",
    "ivarep(L)",
    "normalize(L, LNEW)",
    "stride(L, 2, LNEW)",
    "collapse(L1, L2, LC)",
    "fuse([L1, L2], same or different, L2, LF, [L1R, L2R])",
    "swpnest(LOUTER, LINNER)",
    "interch(L1, L2)",
    "tile([LX, LY], [32, 32], [LXT, LYT])",
    "specialize([L1, L2], true, [BETA, ALPHA], [1.0, 0.0])",
];

/// Gives the loop that a directive stands on its tags.
pub fn tag(nest: &mut Nest, directive: &Directive) -> Result<()> {
    let text = directive.text.to_lowercase();
    for clause in Clauses::of(&text)?.filter(|clause| clause.name == "loop") {
        let (tag, target) = (clause.single()?, nest.under(directive, 0)?);
        if nest.tags.contains_key(tag) {
            return refuse(format!("another loop has the tag `{tag}` already"));
        }
        nest.bind(tag, target);
    }
    Ok(())
}

/// Takes the steps of a directive's other clauses, from left to right.
pub fn apply(nest: &mut Nest, directive: &Directive) -> Result<()> {
    let text = directive.text.to_lowercase();
    for clause in Clauses::of(&text)?.skip(1).filter(|clause| clause.name != "loop") {
        nest.origin.1 = Some(format!("{}({})", clause.name, clause.arguments.join(", ")));
        take(nest, &clause)?;
    }
    Ok(())
}

fn misuse<T>(name: &str) -> Result<T> {
    let names = USAGES.iter().map(|usage| name_in(usage));
    match names.clone().position(|each| each == name) {
        Some(at) => refuse(format!("{name} cannot use these arguments; a call is {}", USAGES[at])),
        None => refuse(format!("there is no clause `{name}`; {}", choices("clauses", names))),
    }
}

fn all_tagged(nest: &Nest, tags: &str) -> Result<Vec<Handle>> {
    list(tags).into_iter().map(|tag| nest.tagged(tag)).collect()
}

fn take(nest: &mut Nest, clause: &Clause) -> Result<()> {
    match (clause.name, &clause.arguments[..]) {
        ("unroll", &[tag, factor]) => unroll(nest, nest.tagged(tag)?, nest.number(factor)?),
        (name @ ("split" | "fork"), &[tag, way, first, second]) => {
            let parts = split(nest, name, &nest.tagged(tag)?, &Clause::of(way)?)?;
            nest.use_up(&[tag]);
            nest.bind_all(&[first, second], parts.into())
        }
        ("peel", [tag, ends @ ..]) if !ends.is_empty() => peel(nest, tag, ends),
        ("nest", &[tag, way, new]) => {
            let around = surround(nest, &nest.tagged(tag)?, &Clause::of(way)?)?;
            nest.bind_all(&[new], vec![around])
        }
        ("openmp", &["for" | "do", tag]) => {
            let target = nest.tagged_nest(tag)?;
            let options = format!(", #{{ collapse: {} }}", target.joined + 1);
            nest.call_on("parallelize", &target, &options).map(drop)
        }
        ("fission", [tag, marks, cuts, new @ ..]) if new.len() <= 1 => {
            let copies = fission(nest, &nest.tagged(tag)?, &all_tagged(nest, marks)?, &list(cuts))?;
            nest.bind_all(&new.iter().flat_map(|it| list(it)).collect_vec(), copies)
        }
        ("hoists", &[tag]) => nest.call_on("hoist", &nest.tagged(tag)?, "").map(drop),
        // Induction variables are formulas of the counter as soon as they are read.
        ("ivarep", &[tag]) => nest.tagged(tag).map(drop),
        ("normalize", [tag, new @ ..]) => {
            let target = nest.tagged(tag)?;
            nest.count_from_zero(&target, true)?;
            nest.bind_all(new, vec![target])
        }
        ("stride", [tag, step, new @ ..]) => {
            let (target, step) = (nest.tagged(tag)?, nest.number(step)?);
            nest.call_on("stride", &target, &format!(", {step}"))?;
            nest.bind_all(new, vec![target])
        }
        ("collapse", &[outer, inner, new]) => {
            let both = collapse(nest, nest.tagged_nest(outer)?, &nest.tagged_nest(inner)?)?;
            nest.use_up(&[outer, inner]);
            nest.bind_all(&[new], vec![both])
        }
        ("fuse", [tags, trips @ ("same" | "different"), place, new @ ..]) if new.len() <= 2 => {
            fuse(nest, tags, *trips == "different", place, new)
        }
        (name @ ("swpnest" | "interch"), &[first, second]) => {
            swap(nest, [nest.tagged(first)?, nest.tagged(second)?], name == "swpnest")
        }
        ("tile", [tags, sizes, new @ ..]) if new.len() <= 1 => {
            let floors = nest.tile(&all_tagged(nest, tags)?, &list(sizes))?;
            nest.bind_all(&new.iter().flat_map(|it| list(it)).collect_vec(), floors)
        }
        ("specialize", &[tags, tested @ ("true" | "false"), names, values]) => specialize(
            nest,
            &all_tagged(nest, tags)?,
            tested == "true",
            &list(names),
            &list(values),
        ),
        (name, _) => misuse(name),
    }
}

/// Copies of the body are made only where some directive names one.
fn unroll(nest: &mut Nest, target: Handle, factor: i64) -> Result<()> {
    let draft = nest.draft();
    let mut texts = draft.region().site.directives.iter().map(|each| each.text.to_lowercase());
    if texts.any(|text| text.contains("_unroll")) && !nest.tagged_body(&target).is_empty() {
        return nest.unroll_into_copies(&target, factor);
    }
    nest.unroll("unroll", target, factor)
}

fn split(nest: &mut Nest, name: &str, target: &Handle, way: &Clause) -> Result<[Handle; 2]> {
    let condition = match (name, way.name, &way.arguments[..]) {
        ("split", "round", [factor]) => format!("iteration() < trips() % {}", nest.number(factor)?),
        ("split", "evenodd", []) => "iteration() % 2 == 0".to_owned(),
        ("split", "middle", []) => "iteration() < trips() / 2".to_owned(),
        ("fork", "multiple", [factor]) => format!("trips() % {} == 0", nest.number(factor)?),
        _ => return misuse(name),
    };
    let retagged = if name == "fork" { nest.tagged_body(target) } else { Vec::new() };
    nest.split(target, &condition, (&retagged, "_else"))
}

fn peel(nest: &mut Nest, tag: &str, ends: &[&str]) -> Result<()> {
    let mut target = nest.tagged(tag)?;
    for end in ends {
        let end = Clause::of(end)?;
        let ("first" | "last", [count]) = (end.name, &end.arguments[..]) else {
            return misuse("peel");
        };
        target = nest.peel(target, nest.number(count)?, end.name == "last")?;
    }
    nest.bind_all(&[tag], vec![target])
}

/// Gives the outermost of the new loops.
fn surround(nest: &mut Nest, target: &Handle, way: &Clause) -> Result<Handle> {
    let bound = |text: &str| nest.number(text).map_or(format!("({text})"), |it| format!("({it})"));
    let loops = match (way.name, &way.arguments[..]) {
        ("interleave", [_, ways]) => {
            let ways = nest.number(ways)?;
            nest.count_from_zero(target, true)?;
            let name = nest.call_on("interleave", target, &format!(", {ways}"))?.pop();
            return Ok(Handle::named(&name.unwrap_or_default().to_string(), &target.leaves()));
        }
        ("simple", [name, first, last, step @ ..]) if step.len() <= 1 => {
            let step = step.first().map_or(Ok(1), |step| nest.number(step))?;
            let (first, last, order) =
                (bound(first), bound(last), if step < 0 { ">=" } else { "<=" });
            let steps = format!("({name} - {first}) % {} == 0", step.unsigned_abs());
            vec![(name.to_string(), format!("{first} {order} {name} {order} {last} && {steps}"))]
        }
        ("pick", [tags]) => {
            let (draft, mut loops) = (nest.draft(), Vec::<(String, String)>::new());
            for model in all_tagged(nest, tags)? {
                let name = unused_name("again", |name| {
                    loops.iter().any(|(other, _)| other == name)
                        || draft.schedule().leaves.iter().any(|leaf| leaf.level_of(name).is_some())
                });
                loops.extend(nest.range_of(&model, Some(&name))?.map(|range| (name, range)));
            }
            loops
        }
        _ => return misuse("nest"),
    };
    if !nest.is_unchecked() {
        return refuse(format!(
            "nest with {} repeats the loop, which changes the result, so it needs --unchecked",
            way.name
        ));
    }
    for (name, range) in &loops {
        nest.call_on("repeat", target, &format!(", {name:?}, {range:?}"))?;
    }
    Ok(loops.first().map(|(name, _)| Handle::named(name, &target.leaves())).unwrap_or_default())
}

/// Gives the copy of the loop that holds each mark.
fn fission(
    nest: &mut Nest,
    target: &Handle,
    marks: &[Handle],
    cuts: &[&str],
) -> Result<Vec<Handle>> {
    let mut edges = Vec::new();
    for pair in marks.iter().zip_longest(cuts) {
        let Some((mark, &cut @ ("before" | "after" | "both" | "none"))) = pair.both() else {
            return misuse("fission");
        };
        if !mark.names.keys().all(|leaf| target.names.contains_key(leaf)) {
            return refuse("the loops that mark the cuts must lie inside the loop that is cut");
        }
        for (span, _) in nest.spans(mark) {
            edges.extend(matches!(cut, "before" | "both").then_some(span.start));
            edges.extend(matches!(cut, "after" | "both").then_some(span.end));
        }
    }
    let parts = nest.spans(target).into_iter().flat_map(|(span, level)| {
        let parts = crate::ir::branches(span, |at| !edges.contains(&at)).into_iter();
        parts.map(move |part| (part, level))
    });
    let parts = parts.map(|(part, level)| (nest.handle(part, level), level + 1)).collect_vec();
    for (part, level) in &parts {
        nest.call(format!("distribute({:?}, {level}, #{{ together: true }})", part.leaves()))?;
    }
    let around = |mark: &Handle| {
        let holds = |part: &&Handle| mark.names.keys().any(|leaf| part.names.contains_key(leaf));
        parts.iter().map(|(part, _)| part).find(holds).cloned().unwrap_or_default()
    };
    Ok(marks.iter().map(around).collect())
}

/// Two loops that cannot become one keep their order, which is the order that one would have.
fn collapse(nest: &mut Nest, outer: Handle, inner: &Handle) -> Result<Handle> {
    let ([(leaves, level)], [(inner_leaves, inner_level)]) =
        (&nest.places(&outer)[..], &nest.places(inner)[..])
    else {
        return refuse("collapse takes two loops that are each in one piece");
    };
    if *inner_level != level + outer.joined + 1 || !leaves.contains(&inner_leaves[0]) {
        return refuse("the second loop of collapse must lie directly inside the first");
    }
    if outer.joined + inner.joined > 0 || !nest.fix_trips(inner)? {
        return Ok(Handle { joined: outer.joined + 1 + inner.joined, ..outer });
    }
    nest.mark_unrolled()?;
    let name = nest.evaluate(format!("collapse({leaves:?}, {level}, {inner_level})"))?;
    Ok(Handle::named(&name.to_string(), inner_leaves))
}

fn fuse(nest: &mut Nest, tags: &str, are_uneven: bool, place: &str, new: &[&str]) -> Result<()> {
    let (loops, tags) = (all_tagged(nest, tags)?, list(tags));
    let Some(at) = tags.iter().position(|tag| *tag == place) else {
        return refuse(format!("the place of the fused loop must be one of {}", tags.join(", ")));
    };
    let mut common = Vec::new();
    for each in &loops {
        nest.make_unrolled_loop(each)?;
        nest.count_from_zero(each, true)?;
        common.extend(nest.range_of(each, None)?);
    }
    let mut fused = nest.fuse(&loops, at)?;
    let mut rests = Vec::new();
    if are_uneven {
        let [shared, rest] = nest.split(&fused, &common.join(" && "), (&[], ""))?;
        for tag in &tags {
            let own = nest.tagged(tag)?.only(|leaf| rest.names.contains_key(leaf));
            if let Some((_, level)) = nest.places(&own).pop() {
                nest.call(format!(
                    "distribute({:?}, {level}, #{{ together: true }})",
                    own.leaves()
                ))?;
            }
            rests.push(own);
        }
        fused = shared;
    }
    nest.use_up(&tags);
    if are_uneven {
        nest.bind_all(&new.get(1).map_or(tags, |rests| list(rests)), rests)?;
    }
    nest.bind_all(&[new.first().unwrap_or(&place)], vec![fused])
}

/// Exchanges two loops, or else `lifts` the inner one to just around the outer.
fn swap(nest: &mut Nest, loops: [Handle; 2], lifts: bool) -> Result<()> {
    let draft = nest.draft();
    let levels = draft
        .schedule()
        .leaves
        .iter()
        .enumerate()
        .find_map(|(at, leaf)| Some((at, loops[0].level_in(leaf)?, loops[1].level_in(leaf)?)));
    let Some((at, first, second)) = levels else { return nest.permute(&loops) };
    let [outer, inner] =
        if first < second { [&loops[0], &loops[1]] } else { [&loops[1], &loops[0]] };
    let between = (first.min(second) + 1..first.max(second)).filter(|_| lifts);
    let between = between.map(|level| nest.handle(draft.schedule().span_of(at, level), level));
    let order = [inner.clone(), outer.clone()].into_iter().chain(between).collect_vec();
    nest.permute(&order)
}

/// Makes a version of the whole nests around the loops. One that is not `tested` for is the only
/// new code, and the entry test leaves other values to the original.
fn specialize(
    nest: &mut Nest,
    loops: &[Handle],
    tested: bool,
    names: &[&str],
    values: &[&str],
) -> Result<()> {
    if names.len() != values.len() || names.is_empty() {
        return misuse("specialize");
    }
    let names = names.iter().map(|name| nest.spelled(name)).collect_vec();
    let spelled = |value: &&str| match nest.value_of(value) {
        Some(constant) => constant.to_string(),
        None => as_formula(&nest.spelled(value)),
    };
    let values = values.iter().map(spelled).collect_vec();
    let comparisons = |relation: &'static str| {
        names.iter().zip(&values).map(move |(name, value)| format!("{name} {relation} {value}"))
    };
    if !tested {
        return nest.call(format!("known({:?})", comparisons("==").join(" && ")));
    }
    let draft = nest.draft();
    let spans = loops.iter().flat_map(|each| nest.spans(each));
    let outermost = spans.map(|(span, _)| nest.handle(draft.schedule().span_of(span.start, 0), 0));
    let whole = Handle { names: outermost.flat_map(|each| each.names).collect(), joined: 0 };
    nest.split(&whole, &comparisons("!=").join(" || "), (loops, "_spec")).map(drop)
}

/// A Fortran number without its kind, and with `e` for its exponent. A name stays as it is.
fn as_formula(value: &str) -> String {
    let number = value.split('_').next().unwrap_or_default().replace('d', "e");
    if number.parse::<f64>().is_ok_and(f64::is_finite) { number } else { value.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_numbers_lose_their_kinds_and_exponent_letters() {
        let values = ["1.5d0", "-2.0_dp", "8", "n_max", "ndim"];
        assert_eq!(values.map(as_formula), ["1.5e0", "-2.0", "8", "n_max", "ndim"]);
    }
}
