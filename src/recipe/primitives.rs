//! How a recipe spells each [`Primitive`]. A new one takes one entry in [`PRIMITIVES`].

use itertools::Itertools;
use rhai::Dynamic;

use super::arguments::{Argument, Arguments, OneOrMore, argument};
use super::engine::{Call, name_in};
use super::error::{Outcome, Problem};
use crate::ir::Threads;
use crate::transform::{CopyOptions, Created, Factor, Primitive, Primitive::*};

/// Reads the arguments that follow the statements.
pub type Reader = fn(&mut Arguments) -> Result<Primitive, Problem>;

/// Each primitive, by a typical call of it.
pub const PRIMITIVES: &[(&str, Reader)] = &[
    (r#"permute(s, ["j", "i"])"#, |a| Ok(Permute { order: a.required()? })),
    (r#"tile(s, "i", 64) or tile(s, ["i", "j"], [32, 32])"#, |a| {
        let (OneOrMore(loops), OneOrMore(sizes)) = (a.required()?, a.required()?);
        Ok(Tile { loops, sizes, place: a.optional()? })
    }),
    (r#"skew(s, "i", "t", 1)"#, |a| {
        Ok(Skew { target: a.required()?, by: a.required()?, factor: a.required()? })
    }),
    (r#"shift(s, "i", 1)"#, |a| Ok(Shift { target: a.required()?, amount: a.required()? })),
    (r#"split(s, "i", "i < k + 1")"#, |a| {
        Ok(Split { target: a.required()?, condition: a.required()? })
    }),
    (r#"distribute(s, "i", #{ together: true })"#, |a| {
        Ok(Distribute { target: a.required()?, together: a.option("together")?.unwrap_or(false) })
    }),
    (r#"fuse(s, "i")"#, |a| Ok(Fuse { target: a.required()? })),
    (r#"unroll(s, "j", 4)"#, |a| Ok(Unroll { target: a.required()?, factor: a.required()? })),
    (r#"unroll_and_jam(s, "i", 6)"#, |a| {
        Ok(UnrollAndJam { target: a.required()?, factor: a.required()? })
    }),
    (r#"vectorize(s, "j", #{ lanes: 4 })"#, |a| {
        Ok(Vectorize { target: a.required()?, lanes: a.option("lanes")? })
    }),
    (
        r#"parallelize(s, "i", #{ schedule: "dynamic", chunk: 8, collapse: 2, atomic: true })"#,
        |a| {
            let target = a.required()?;
            let dynamic = a.option("schedule")? == Some(Sharing::Dynamic);
            let (chunk, loops) = (a.option("chunk")?, a.option::<usize>("collapse")?.unwrap_or(1));
            let atomic = a.option("atomic")?.unwrap_or(false);
            Ok(Parallelize {
                target,
                threads: Threads { dynamic, chunk, joined: loops - 1, atomic },
            })
        },
    ),
    (r#"datacopy(s, "j", "B", #{ layout: [2, 1], panel: [2, 32], pad: 8, fold: true })"#, |a| {
        Ok(DataCopy { target: a.required()?, array: a.required()?, options: copy_options(a)? })
    }),
    (r#"prefetch(s, "k", "A", 8)"#, |a| {
        Ok(Prefetch { target: a.required()?, array: a.required()?, distance: a.required()? })
    }),
    (r#"affine(s, "[i, j] -> [j, i + j]")"#, |a| {
        Ok(Affine { map: a.required()?, from: a.optional()? })
    }),
    (r#"remap(s, "[i, j] -> [i, -j]")"#, |a| Ok(Remap { map: a.required()? })),
    (r#"normalize(s, "i")"#, |a| Ok(Normalize { target: a.required()? })),
    (r#"hoist(s, "j")"#, |a| Ok(Hoist { target: a.required()? })),
    (r#"hilbert(s, "i", 4)"#, |a| Ok(Hilbert { outer: a.required()?, side: a.required()? })),
    ("move_before(s, 0)", |a| Ok(Place { anchor: a.required()?, after: false })),
    ("move_after(s, 0)", |a| Ok(Place { anchor: a.required()?, after: true })),
    ("schedule(s, #{ fuse: false })", |a| Ok(Schedule { fuse: a.option("fuse")?.unwrap_or(true) })),
    (r#"known(s, "n % 4 == 0")"#, |a| Ok(Known { condition: a.required()? })),
    (r#"pragma(s, "i", "GCC ivdep")"#, |a| {
        Ok(Pragma { target: a.required()?, text: a.required()? })
    }),
    (r#"ignore_dependences(s, "i", "A")"#, |a| {
        Ok(IgnoreDependences { target: a.required()?, array: a.required()? })
    }),
    ("ignore_between(s, 1)", |a| Ok(IgnoreBetween { sink: a.required()? })),
    (r#"replace_statement(s, "y[i] += x[i];")"#, |a| Ok(Replace { text: a.required()? })),
    (r#"repeat(s, "i", "r", "0 <= r < n")"#, |a| {
        Ok(Repeat { target: a.required()?, name: a.required()?, range: a.required()? })
    }),
    (r#"relayout(s, "A", [2, 1], "n")"#, |a| {
        Ok(Relayout { array: a.required()?, order: a.required()?, first_length: a.required()? })
    }),
];

#[derive(PartialEq)]
enum Sharing {
    Static,
    Dynamic,
}

argument!(Sharing, r#""static" or "dynamic""#, |value| match String::read(value)?.as_str() {
    "static" => Some(Sharing::Static),
    "dynamic" => Some(Sharing::Dynamic),
    _ => None,
});

argument!((i64, Factor), "[dimension, width]", |value| {
    let (dimension, width) = Vec::<i64>::read(value)?.into_iter().collect_tuple()?;
    Some((dimension, width.into()))
});

fn copy_options(arguments: &mut Arguments) -> Result<CopyOptions, Problem> {
    Ok(CopyOptions {
        layout: arguments.option("layout")?.unwrap_or_default(),
        panel: arguments.option("panel")?,
        pad: arguments.option("pad")?,
        fold: arguments.option("fold")?.unwrap_or(false),
    })
}

/// The name of each primitive.
pub fn primitive_names() -> impl Iterator<Item = &'static str> {
    PRIMITIVES.iter().map(|(usage, _)| name_in(usage))
}

/// Takes the step that a call spells, and gives the recipe what it created.
pub fn apply(Call { context, session, mut arguments }: Call<'_>, read: Reader) -> Outcome<Dynamic> {
    let selection = arguments.required()?;
    let listed = arguments.next_is_list();
    let primitive = read(&mut arguments)?;
    arguments.finish()?;
    let listed = listed || !matches!(primitive, Tile { .. } | Hilbert { .. });
    let origin = session.borrow().origin(&context, primitive.name());
    Ok(match session.borrow_mut().apply(selection, primitive, origin)? {
        Created::Nothing => Dynamic::UNIT,
        Created::Loops(mut names) if !listed => names.remove(0).into(),
        Created::Loops(names) => names.into(),
        Created::Statements(numbers) => numbers.into_iter().map(|number| number as i64).collect(),
    })
}
