//! CHiLL's commands, and those that are refused.

use itertools::Itertools;
use rhai::Dynamic;

use super::nest::Nest;
use super::{Result, copies, grouping, maps, pieces, unroll};
use crate::ir::Threads;
use crate::recipe::arguments::{Argument, Arguments, OneOrMore, argument};
use crate::recipe::engine::name_in;
use crate::recipe::error::Problem;
use crate::transform::Primitive;

/// A typical call, which begins with the name, and what it does.
type Command = (&'static str, fn(&mut Nest, &mut Arguments) -> Result<()>);

const COMMANDS: &[Command] = &[
    ("original()", grouping::original),
    ("fuse([statements], level)", grouping::fuse),
    ("distribute([statements], level)", grouping::distribute),
    (
        "permute([levels]), permute([statements], [levels]) or permute(statement, level, [levels])",
        maps::permute,
    ),
    ("tile(statement, level, size, outer_level, method, offset, multiple)", maps::tile),
    ("skew([statements], level, [factors])", maps::skew),
    ("scale([statements], level, factor)", maps::scale),
    ("reverse([statements], level)", maps::reverse),
    ("shift([statements], level, amount)", maps::shift),
    ("shift_to(statement, level, start)", maps::shift_to),
    ("nonsingular([[row], [row]])", maps::nonsingular),
    ("split(statement, level, 'L2 < 5')", pieces::split),
    ("peel(statement, level, count)", pieces::peel),
    ("unroll(statement, level, factor, cleanup_level)", unroll::unroll),
    ("unroll_extra(statement, level, factor, cleanup_level)", unroll::unroll),
    ("unroll_and_jam(statement, level, factor)", unroll::unroll_and_jam),
    (
        "datacopy(statement, level, 'A', ...) or datacopy([(statement, [references])], level, ...)",
        copies::datacopy,
    ),
    ("datacopy_privatized(statement, level, 'A', [levels], ...)", copies::privatized),
    ("prefetch(statement, level, 'A[i + 8]', hint)", copies::prefetch),
    ("known('n > 0')", known),
    ("omp_for(statement, level, [private])", omp_for),
    ("pragma(statement, level, 'text')", pragma),
    ("remove_dep(from, to)", remove_dep),
    ("print_code()", |nest, _| nest.say("print(code(region()));")),
    ("print_structure()", |nest, _| nest.say("print(code(region()));")),
    ("print_space()", |nest, _| nest.say("print(spaces(region()));")),
    ("print_dep()", |nest, _| nest.say("for each in dependences(region()) { print(each); }")),
    ("print('text')", |nest, given| {
        nest.say(format!("print({:?});", given.required::<Dynamic>()?.to_string()))
    }),
    ("find_stencil_shape(statement)", |nest, given| nest.statement(given.required()?).map(drop)),
];

/// Names, and why they are refused.
const REFUSED: [(&str, &str); 3] = [
    (
        "coalesce flatten compact make_dense print_dep_ufs scalar_expand ELLify split_with_alignment reorder_by_inspector reorder_data sparse_wavefront",
        "is one of CHiLL's commands for sparse matrices, which rearrange data at run time",
    ),
    (
        "cudaize cudaize_v2 init read_IR tile_by_index tile3 tile7 rename_index add_sync thread_dims block_dims thread_indices block_indices cur_indices hard_loop_bounds print_ri print_idx datacopy_9arg copy_to_shared copy_to_registers copy_to_texture copy_to_constant unroll_to_depth",
        "is one of CHiLL's commands for CUDA, and Tilewright writes code for CPUs",
    ),
    ("stencil_temp", "regroups floating-point sums, which would change the result"),
];

argument!(Dynamic, "a value", |value| Some(value.clone()));

/// The command with this name.
pub fn find(name: &str) -> Result<Command> {
    // CHiLL's Python module spells it so.
    let name = name.replace("privitized", "privatized");
    let found = COMMANDS.iter().find(|(usage, _)| name_in(usage) == name).copied();
    found.ok_or_else(|| {
        Problem::Script(match REFUSED.iter().find(|(names, _)| names.split(' ').contains(&*name)) {
            Some((_, reason)) => format!("`{name}` cannot be imported: it {reason}"),
            None => format!(
                "there is no command `{name}`; the commands are source, procedure, loop, {}",
                COMMANDS.iter().map(|(usage, _)| name_in(usage)).format(", ")
            ),
        })
    })
}

fn known(nest: &mut Nest, given: &mut Arguments) -> Result<()> {
    let OneOrMore::<String>(conditions) = given.required()?;
    for condition in conditions {
        let condition = nest.as_in_region(&condition).split_whitespace().join(" ");
        nest.step(&nest.all(), Primitive::Known { condition })?;
    }
    Ok(())
}

/// What must be private is found from the dependences.
fn omp_for(nest: &mut Nest, given: &mut Arguments) -> Result<()> {
    let (leaves, level) = nest.read_loop(given)?;
    given.optional::<Vec<String>>()?;
    let target = nest.loop_at(&leaves, level);
    nest.step(&leaves, Primitive::Parallelize { target, threads: Threads::default() }).map(drop)
}

fn pragma(nest: &mut Nest, given: &mut Arguments) -> Result<()> {
    let (leaves, level) = nest.read_loop(given)?;
    let target = nest.loop_at(&leaves, level);
    nest.step(&leaves, Primitive::Pragma { target, text: given.required()? }).map(drop)
}

fn remove_dep(nest: &mut Nest, given: &mut Arguments) -> Result<()> {
    let (from, to) = (nest.statement(given.required()?)?, nest.statement(given.required()?)?);
    nest.step(&from, Primitive::IgnoreBetween { sink: nest.selection(&to) }).map(drop)
}
