//! The test that nothing that the region writes overlaps anything else that it touches.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::footprint::{RECORD_CELLS, Rows, declare_extent};
use super::inspector::Inspectors;
use crate::codegen::Result;
use crate::codegen::c::{Helpers, Printer, Scope};
use crate::ir::{Exposed, Region, Storage, VariableId};

/// Above this many ranges, sorting them takes less code than comparing each pair.
const MOST_COMPARED: usize = 12;

/// Whether one of `count` ranges that is written meets another. Shell's sort needs no library.
const ANY_CLASH: &str = "#ifndef @_defined
#define @_defined
struct $range { unsigned long low, high, written; };
__attribute__((__unused__)) static int @(struct $range *$all, long $count) {
  for (long $gap = $count; $gap > 1;) {
    $gap = $gap < 5 ? 1 : $gap * 5 / 11;
    for (long $next = $gap; $next < $count; $next++) {
      const struct $range $moved = $all[$next];
      long $at = $next;
      for (; $at >= $gap && $all[$at - $gap].low > $moved.low; $at -= $gap) $all[$at] = $all[$at - $gap];
      $all[$at] = $moved;
    }
  }
  unsigned long $touched = 0, $changed = 0;
  for (const struct $range *$it = $all; $it < $all + $count; $it++) {
    if ($it->low < ($it->written ? $touched : $changed)) return 1;
    if ($it->high > $touched) $touched = $it->high;
    if ($it->high > $changed && $it->written) $changed = $it->high;
  }
  return 0;
}
#endif";

/// What a party to the test does with its memory.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Role {
    written: bool,
    distinct: bool,
}

impl Role {
    pub fn may_clash(self, other: Self) -> bool {
        (self.written || other.written) && !(self.distinct && other.distinct)
    }

    pub fn of(exposed: &Exposed) -> Self {
        Self { written: false, distinct: exposed.distinct }
    }
}

/// The variables that a pointer could reach.
pub fn in_memory(region: &Region) -> Vec<(VariableId, Role)> {
    let references = region.statements.iter().flat_map(|it| it.action.references());
    let written = references.filter(|it| it.writes).map(|it| it.access.variable);
    let written: BTreeSet<_> =
        written.chain(region.final_values.iter().map(|it| it.counter)).collect();
    let reachable = region.arguments().filter(|(id, variable)| {
        variable.storage != Storage::Invariant && !region.site.sealed.contains(id)
    });
    reachable
        .map(|(id, it)| (id, Role { written: written.contains(&id), distinct: it.distinct }))
        .collect()
}

/// The values that the region takes for unchanging, and might write to.
pub fn watched(region: &Region) -> Vec<&Exposed> {
    let roles = in_memory(region);
    let is_at_risk = |it: &&Exposed| roles.iter().any(|(_, role)| role.may_clash(Role::of(it)));
    region.site.exposed.iter().filter(is_at_risk).collect()
}

/// The names of the address and the size of a [`watched`] value.
pub fn spot(helpers: &Helpers, number: usize) -> [String; 2] {
    ["spot", "size"].map(|name| helpers.reserved(&format!("{name}{}", number + 1)))
}

/// Prints the test, and gives the functions that it calls.
pub fn test(printer: &mut Printer, scope: &Scope) -> Result<String> {
    let region = scope.program.region;
    let (variables, watched) = (in_memory(region), watched(region));
    let roles =
        variables.iter().map(|it| it.1).chain(watched.iter().map(|it| Role::of(it))).collect_vec();
    let mut inspectors = Inspectors::new(scope);
    let (mut ranges, mut tables) = (Vec::new(), Vec::new());
    for (at, &(id, role)) in variables.iter().enumerate() {
        let has_rows = matches!(region[id].storage, Storage::Rows { .. });
        // Rows may coincide with one another.
        let mut others = roles.iter().enumerate().filter(|(other, _)| *other != at || has_rows);
        match (others.any(|(_, other)| role.may_clash(*other)), has_rows) {
            (true, true) => {
                tables.push((Rows::declare(printer, scope, &mut inspectors, id)?, role))
            }
            (true, false) => {
                ranges.push((declare_extent(printer, scope, &mut inspectors, id)?, role))
            }
            (false, _) => {}
        }
    }
    for (number, exposed) in watched.iter().enumerate() {
        let [address, size] = spot(scope.helpers, number);
        ranges.push(([address.clone(), format!("{address} + {size}")], Role::of(exposed)));
    }
    if !tables.is_empty() || ranges.len() > MOST_COMPARED {
        by_sorting(printer, scope, &mut inspectors, &ranges, &tables)?;
    } else {
        for [(a, first), (b, second)] in ranges.iter().array_combinations() {
            if first.may_clash(*second) {
                printer.line(format!("if ({} < {} && {} < {}) return 0;", a[0], b[1], b[0], a[1]));
            }
        }
    }
    Ok(inspectors.definitions.iter().map(|function| format!("{function}\n")).join(""))
}

fn by_sorting(
    printer: &mut Printer,
    scope: &Scope,
    inspectors: &mut Inspectors,
    ranges: &[([String; 2], Role)],
    tables: &[(Rows, Role)],
) -> Result<()> {
    let any_clash = scope.helpers.define("any_clash", || ANY_CLASH.into());
    let [range, list, end, room, clash] =
        ["range", "ranges", "end", "room", "clash"].map(|name| scope.helpers.reserved(name));
    let rank = |rows: &Rows| scope.program.region[rows.id].rank();
    let most =
        tables.iter().map(|(rows, _)| format!(" + {} * {}", rank(rows), rows.count)).join("");
    printer.line(format!("const long {room} = {}{most};", ranges.len()));
    // The records of the rows follow the ranges, and have their size.
    let records = tables.iter().map(|(rows, _)| format!(" + {}", rows.count)).join("");
    printer.line(format!("struct {range} *{list} = __builtin_calloc({room}{records}, sizeof *{list}), *{end} = {list};"));
    printer.line(format!("if (!{list}) return 0;"));
    printer.line(format!("int {clash} = 0;"));
    let add = |[low, high]: [String; 2], written: bool| {
        format!("*{end}++ = (struct {range}){{{low}, {high}, {}}};", u8::from(written))
    };
    ranges.iter().for_each(|(bytes, role)| printer.line(add(bytes.clone(), role.written)));
    let mut start = format!("(long *)({list} + {room})");
    for (rows, role) in tables {
        printer.line(format!("long *{} = {start};", rows.records));
        start = format!("{} + {RECORD_CELLS} * {}", rows.records, rows.count);
        rows.inspect(printer, scope, inspectors)?;
        rows.gather(printer, scope, &clash, |bytes, is_row| add(bytes, is_row && role.written));
    }
    printer.line(format!("{clash} |= {any_clash}({list}, {end} - {list});"));
    printer.line(format!("__builtin_free({list});"));
    printer.line(format!("if ({clash}) return 0;"));
    Ok(())
}
